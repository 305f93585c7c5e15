import random

import pytest

from tests.fuzz.fuzzers import FUZZERS


@pytest.mark.parametrize("name", FUZZERS)
def test_damaged_input_raises_only_howdahs_error(name):
    for seed in range(400 if name.endswith("reader") else 1500):
        FUZZERS[name](random.Random(seed))
