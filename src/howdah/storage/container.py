"""Arrays and JSON in one safetensors file, with a checksum. docs/internals/model-file.md gives the layout.

The safetensors package copies arrays as it reads and writes them. Here they are views of the content.
"""

import json
import math
import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np
import xxhash

from howdah.arrays import Array
from howdah.errors import HowdahError
from howdah.storage.schema import FORMAT_VERSION, Stored

DTYPES = {"U8": "u1", "I8": "i1", "U16": "<u2", "U32": "<u4", "U64": "<u8", "I64": "<i8", "F32": "<f4", "F64": "<f8"}
DTYPE_NAMES = {np.dtype(code): name for name, code in DTYPES.items()}
CHECKSUM_BYTES = 8
SIGNATURE = b'{"__metadata__":{"format":"howdah",'
PIECE_BYTES = 8 << 20

Content = bytes | memoryview | mmap.mmap


def encode(stored: Stored) -> Iterator[bytes | memoryview]:
    """The file, piece by piece."""
    # The widest items come first, so that every array is aligned without gaps.
    ordered = sorted(stored.arrays.items(), key=lambda item: (-item[1].itemsize, item[0]))
    metadata = {
        "format": "howdah",
        "version": str(stored.version),
        "model": json.dumps(stored.description, separators=(",", ":")),
    }
    header: dict[str, Any] = {"__metadata__": metadata}
    offset = 0
    for name, array in [*ordered, ("checksum", np.empty(CHECKSUM_BYTES, np.uint8))]:
        span = [offset, offset := offset + array.nbytes]
        header[name] = {"dtype": DTYPE_NAMES[array.dtype], "shape": array.shape, "data_offsets": span}
    text = json.dumps(header, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 8)

    checksum = xxhash.xxh3_64()
    parts: list[Any] = [len(text).to_bytes(8, "little") + text, *(array.ravel().view(np.uint8) for _, array in ordered)]
    for part in (memoryview(part) for part in parts):
        for start in range(0, len(part), PIECE_BYTES):
            checksum.update(piece := part[start : start + PIECE_BYTES])
            yield piece
    yield checksum.digest()


def decode(content: Content, name: str, verify: bool) -> Stored:
    """The file in its own format version. The arrays are views of `content`."""
    if content[8 : 8 + len(SIGNATURE)] != SIGNATURE:
        raise HowdahError(f"{name} is not a Howdah model, or its start is damaged. `howdah train` makes one.")
    start = 8 + int.from_bytes(content[:8], "little")
    header = json.loads(bytes(content[8 : min(start, len(content))]))
    metadata = header.pop("__metadata__")
    if int(metadata["version"]) > FORMAT_VERSION:
        raise HowdahError(
            f"{name} has format version {int(metadata['version'])}, and this Howdah reads up to "
            f"{FORMAT_VERSION}. Upgrade Howdah."
        )
    size = start + header.pop("checksum")["data_offsets"][1]
    if size != len(content):
        raise ValueError(f"it has {len(content):,} bytes, and should have {size:,}")
    if verify and xxhash.xxh3_64_digest(memoryview(content)[:-CHECKSUM_BYTES]) != content[-CHECKSUM_BYTES:]:
        raise ValueError("its checksum is wrong")
    arrays = {name: _view(content, start, **entry) for name, entry in header.items()}
    return Stored(json.loads(metadata["model"]), arrays, int(metadata["version"]))


def _view(content: Content, start: int, dtype: str, shape: list[int], data_offsets: list[int]) -> Array:
    array = np.frombuffer(content, DTYPES[dtype], math.prod(shape), start + data_offsets[0])
    if array.nbytes != data_offsets[1] - data_offsets[0] or not array.flags.aligned:
        raise ValueError("an array is out of place")
    return array.reshape(shape)
