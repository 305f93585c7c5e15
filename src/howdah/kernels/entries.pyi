from typing import Any

import numpy as np

from howdah.arrays import Array

ENTRY: np.dtype[Any]

def summed(entries: Array) -> Array: ...
