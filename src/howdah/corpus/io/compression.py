"""Opens gzip, bzip2, xz and zstd streams. They are known by their first bytes, so pipes work too."""

import bz2
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import IO, Any, cast

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zstd.ZstdError)
PACKED_BYTES = 1 << 16

_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # a frame, or the skippable one that pzstd starts with
)
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstd": partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}),  # --long=31
}
COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    "bz2": partial(bz2.open, mode="wb"),
    "xz": partial(lzma.open, mode="wb"),
    "zstd": partial(zstd.open, mode="wb"),
}


def compression_of(first_bytes: bytes) -> str | None:
    found = _SIGNATURES.match(first_bytes)
    return found.lastgroup if found else None


def decompressed(stream: io.BufferedReader) -> IO[bytes]:
    name = compression_of(stream.peek(10))
    if name == "gzip":
        return cast(IO[bytes], gzip.open(stream))
    return stream if name is None else io.BufferedReader(_Streams(stream, _DECOMPRESSORS[name]))


class _Streams(io.RawIOBase):
    """One stream after another. Python's own files end quietly at padding, or at a later stream that is damaged."""

    def __init__(self, packed: IO[bytes], start: Callable[[], Any]) -> None:
        self.packed, self.start, self.current = packed, start, start()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = b""
        while not data:
            packed = b""
            if self.current.eof:
                if not (packed := self._after_padding()):
                    return 0
                self.current = self.start()
            elif self.current.needs_input and not (packed := self.packed.read(PACKED_BYTES)):
                raise EOFError("it ends in the middle of a stream")
            data = self.current.decompress(packed, len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _after_padding(self) -> bytes:
        chunks = chain([self.current.unused_data], iter(lambda: self.packed.read(PACKED_BYTES), b""))
        return next(filter(None, (chunk.lstrip(b"\0") for chunk in chunks)), b"")
