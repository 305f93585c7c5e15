"""A compact model's scorer in few bytes: short hashes as differences, weights as codes, and all of it deflated."""

import zlib

import numpy as np

from howdah.arrays import Array, starts_of
from howdah.limits import MAX_NGRAMS
from howdah.storage.schema import CODED, Arrays

MOST_EXPANSION = 64  # no sound array comes near it, because hashes hardly deflate


PLAIN = ("hash_bits", "label_terms", "label_scales", "biases")


def pack(scorer: Arrays) -> Arrays:
    """The `packed` section. Each array in `CODED` has at most 256 different values."""
    tops = scorer["hashes"] >> np.uint64(64 - scorer["hash_bits"][0])
    numbers = {
        "hash_steps": np.diff(tops, prepend=np.uint64(0)),
        "orders": scorer["hashes"] & np.uint64(MAX_NGRAMS - 1),
        "row_sizes": np.diff(scorer["row_starts"]),
        "cell_labels": scorer["cell_labels"],
    }
    arrays = {name: scorer[name] for name in PLAIN}
    for name in CODED:
        arrays[f"{name}_values"], numbers[name] = np.unique(scorer[name], return_inverse=True)
    return arrays | {name: _deflated(values) for name, values in numbers.items()}


def unpack(arrays: Arrays) -> Arrays:
    def numbers(name: str) -> Array:
        return _inflated(arrays[name], MOST_EXPANSION * sum(array.nbytes for array in arrays.values()))

    return {
        "hashes": np.cumsum(numbers("hash_steps")) << np.uint64(64 - int(arrays["hash_bits"][0])) | numbers("orders"),
        "row_starts": starts_of(numbers("row_sizes").astype(np.int64)),
        "cell_labels": numbers("cell_labels").astype(np.uint32),
        **{name: arrays[f"{name}_values"][numbers(name)] for name in CODED},
        **{name: arrays[name] for name in PLAIN},
    }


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
