"""A compact model's weights in few bytes: short hashes as differences, weights as codes, and all of it deflated."""

import zlib

import numpy as np

from howdah.arrays import Array, starts_of
from howdah.limits import MAX_NGRAMS
from howdah.storage.schema import CODED, Arrays

MOST_EXPANSION = 1_100  # deflate reaches 1,032
_ROWS = ("hash_steps", "orders", "row_sizes", "cell_labels")


def pack(weights: Arrays) -> Arrays:
    """A channel's packed section. Each of its arrays that is in `CODED` has at most 256 different values."""
    arrays = dict(weights)
    numbers: Arrays = {}
    for name in set(CODED) & set(weights):
        arrays[f"{name}_values"], numbers[name] = np.unique(weights[name].ravel(), return_inverse=True)
    if "hashes" in weights:
        tops = weights["hashes"] >> np.uint64(64 - weights["hash_bits"][0])
        numbers["hash_steps"] = np.diff(tops, prepend=np.uint64(0))
        numbers["orders"] = weights["hashes"] & np.uint64(MAX_NGRAMS - 1)
        numbers["row_sizes"] = np.diff(weights["row_starts"])
        numbers["cell_labels"] = weights["cell_labels"]
    return arrays | {name: _deflated(values) for name, values in numbers.items()}


def unpack(packed: Arrays) -> Arrays:
    """A coded array comes back flat."""
    arrays = dict(packed)
    most_bytes = MOST_EXPANSION * sum(array.nbytes for array in packed.values())
    for name in set(CODED) & set(packed):
        arrays[name] = arrays.pop(f"{name}_values")[_inflated(packed[name], most_bytes)]
    if "hash_steps" in packed:
        hash_steps, orders, row_sizes, cell_labels = (_inflated(arrays.pop(name), most_bytes) for name in _ROWS)
        arrays["hashes"] = np.cumsum(hash_steps) << np.uint64(64 - int(packed["hash_bits"][0])) | orders
        arrays["row_starts"] = starts_of(row_sizes.astype(np.int64))
        arrays["cell_labels"] = cell_labels.astype(np.uint32)
    return arrays


def _deflated(numbers: Array) -> Array:
    """The width in bytes, and then all first bytes, all second bytes and so on, which deflate better apart."""
    width = max((int(numbers.max(initial=0)).bit_length() + 7) // 8, 1)
    planes = numbers.astype("<u8").view(np.uint8).reshape(-1, 8)[:, :width].T
    deflater = zlib.compressobj(strategy=zlib.Z_RLE)
    return np.frombuffer(bytes([width]) + deflater.compress(planes.tobytes()) + deflater.flush(), np.uint8)


def _inflated(packed: Array, most_bytes: int) -> Array:
    try:
        planes = zlib.decompressobj().decompress(packed[1:].tobytes(), most_bytes)
    except zlib.error as error:
        raise ValueError(error) from None
    columns = np.frombuffer(planes, np.uint8).reshape(int(packed[0]), -1).T
    return np.ascontiguousarray(np.pad(columns, ((0, 0), (0, 8 - int(packed[0]))))).view("<u8").ravel()
