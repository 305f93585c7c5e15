"""Opens gzip, bzip2, xz and zstd streams. They are known by their first bytes, so pipes work too."""

import bz2
import gzip
import io
import lzma
import re
import zlib
from typing import IO, cast

import pyarrow as pa

SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError)

_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)|(?P<zstd>\x28\xb5\x2f\xfd)"
)


def compression_of(first_bytes: bytes) -> str | None:
    found = _SIGNATURES.match(first_bytes)
    return found.lastgroup if found else None


def decompressed(stream: io.BufferedReader) -> IO[bytes]:
    match compression_of(stream.peek(10)):
        case "gzip":
            return cast(IO[bytes], gzip.open(stream))
        case "bz2":
            return bz2.open(stream)
        case "xz":
            return lzma.open(stream)
        case "zstd":
            return io.BufferedReader(pa.CompressedInputStream(stream, "zstd"))
    return stream
