import subprocess
import sys

import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from howdah import arrow
from tests.samples import TICKETS

KINDS = [st.text(), st.binary(), st.integers(-(2**63), 2**63 - 1), st.floats(allow_nan=False), st.booleans()]
NUMBERS = arrays(st.sampled_from(["i1", "u4", "i8", "u8", "f4", "f8", "?"]), st.integers(0, 40))


@given(st.one_of(*(st.lists(own) | st.lists(own | st.none()) for own in KINDS)))
def test_a_list_becomes_what_arrow_makes_of_it(values):
    expected = pa.array(values)
    assert arrow.array(values).equals(expected)
    for kind in {pa.string(): [pa.large_string()], pa.binary(): [pa.large_binary()]}.get(expected.type, []):
        assert arrow.array(values, kind).equals(pa.array(values, kind))


@given(NUMBERS, st.integers(1, 3), st.integers(0, 9), st.booleans())
def test_numbers_go_there_and_back(values, step, start, from_pandas):
    values = values[::step]
    for mask in (None, np.arange(len(values)) % 3 == 0):
        found, expected = (make(values, mask=mask, from_pandas=from_pandas) for make in (arrow.array, pa.array))
        assert (found.type, found.is_null()) == (expected.type, expected.is_null())
        back, expected_back = arrow.to_numpy(found[start:]), expected[start:].to_numpy(zero_copy_only=False)
        assert (back.dtype, str(back.tolist())) == (expected_back.dtype, str(expected_back.tolist()))


MAIN_JOBS = """
import howdah, sys
files = howdah.read(sys.argv[1])
model = howdah.train(files)
model.save("m"), howdah.load("m").describe(), model.evaluate(files), model.explain("refund")
model.predict_to(files, "a.csv"), model.filter(files, "a.jsonl", keep="billing")
texts, labels = ["refund my card", "my parcel is late"] * 50, ["billing", "shipping"] * 50
howdah.train(texts, labels).predict(texts), model.predict_proba(texts), list(model.predict_rows(texts, top=2))
model.update(texts, labels)
print("pandas" in sys.modules)
import pandas, pyarrow
print(pyarrow.array(pandas.Series([1, None], dtype="Int8")).type)
"""


def test_the_main_jobs_do_not_import_pandas_and_leave_arrow_able_to(tmp_path):
    command = [sys.executable, "-c", MAIN_JOBS, TICKETS / "train.jsonl"]
    assert subprocess.check_output(command, cwd=tmp_path, text=True).split() == ["False", "int8"]
