"""Opens gzip, bzip2, xz and zstd streams. They are known by their first bytes, so pipes work too."""

import bz2
import io
import lzma
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import pairwise
from typing import IO, Any, cast

from isal import igzip, igzip_lib

from howdah.parallel import map_in_threads

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

SUFFIXES = {".gz": "gzip", ".bz2": "bz2", ".xz": "xz", ".zst": "zstd", ".zstd": "zstd"}
DAMAGE: tuple[Any, ...] = (OSError, EOFError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError)
PACKED_BYTES, UNPACKED_BYTES = 1 << 20, 8 << 20

_SIGNATURES = re.compile(
    rb"(?P<gzip>\x1f\x8b)|(?P<bz2>BZh[1-9](?:1AY&SY|\x17rE8P\x90))|(?P<xz>\xfd7zXZ\x00)"
    rb"|(?P<zstd>\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18)"  # a frame, or the skippable one that pzstd starts with
)
_BZIP2_STREAM = re.compile(rb"BZh[1-9]1AY&SY")
_DECOMPRESSORS: dict[str, Callable[[], Any]] = {
    "bz2": bz2.BZ2Decompressor,
    "xz": lzma.LZMADecompressor,
    "zstd": partial(zstd.ZstdDecompressor, options={zstd.DecompressionParameter.window_log_max: 31}),  # --long=31
}
COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    "gzip": lambda file: igzip.IGzipFile("", "wb", 3, file, mtime=0),  # type: ignore[no-untyped-call]
    "bz2": partial(bz2.open, mode="wb"),
    "xz": partial(lzma.open, mode="wb"),
    "zstd": partial(zstd.open, mode="wb", level=2),
}


def packed(content: Any, compression: str) -> bytes:
    with COMPRESSORS[compression](result := io.BytesIO()) as stream:
        stream.write(content)
    return result.getvalue()


def compression_named(path: str) -> str | None:
    return SUFFIXES.get(os.path.splitext(path)[1].lower())


def compression_of(first_bytes: bytes) -> str | None:
    found = _SIGNATURES.match(first_bytes)
    return found.lastgroup if found else None


def decompressed(stream: io.BufferedReader, threads: int = 1) -> IO[bytes]:
    name = compression_of(stream.peek(10))
    if name == "gzip":
        return cast(IO[bytes], igzip.open(stream))  # type: ignore[no-untyped-call]
    return stream if name is None else io.BufferedReader(_Chunks(_unpacked(stream, name, threads)))


def _unpacked(stream: IO[bytes], name: str, threads: int) -> Iterator[bytes]:
    """One stream after another. Python's own files end quietly at padding, or at a later stream that is damaged.

    What looks like the start of a bzip2 stream is unpacked ahead on a thread. That counts only if a stream ends there.
    """
    start = _DECOMPRESSORS[name]
    current: Any = None

    def ahead(piece: bytes) -> tuple[bytes, Any, bytes]:
        if name == "bz2" and _BZIP2_STREAM.match(piece):
            with suppress(*DAMAGE):
                return piece, (own := start()), own.decompress(piece, UNPACKED_BYTES)
        return piece, None, b""

    pieces: Iterator[bytes] = iter(lambda: stream.read(PACKED_BYTES), b"")
    if name == "bz2":
        pieces = _cut_at_streams(pieces)
    for rest, started, data in map_in_threads(ahead, pieces, threads if name == "bz2" else 1):
        if current is None and started:
            current, rest = started, b""
            yield data
        while True:
            if current is not None and current.eof:
                current, rest = None, current.unused_data
            if current is None:
                if not (rest := rest.lstrip(b"\0")):
                    break
                current = start()
            if current.needs_input and not rest:
                break
            yield current.decompress(rest, UNPACKED_BYTES)
            rest = b""
    if current is not None:
        raise EOFError("it ends in the middle of a stream")


def _cut_at_streams(chunks: Iterator[bytes]) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        rest += chunk
        starts = [0, *(found.start() for found in _BZIP2_STREAM.finditer(rest, 1))]
        starts += [len(rest)] * (len(rest) - starts[-1] > PACKED_BYTES)
        yield from (rest[start:end] for start, end in pairwise(starts))
        rest = rest[starts[-1] :]
    yield rest


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self.chunks = filter(None, chunks)
        self.rest = memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.rest = self.rest or memoryview(next(self.chunks, b""))
        size = min(len(buffer), len(self.rest))
        buffer[:size], self.rest = self.rest[:size], self.rest[size:]
        return size
