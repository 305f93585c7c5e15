"""Hadoop SequenceFiles of version 6, with Mahout's StringTuple keys and DoubleWritable values."""

import math
import struct
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO

import numpy as np

from howdah.errors import HowdahError, quoted

Record = tuple[tuple[str, ...], float]

KEY_CLASS, VALUE_CLASS = "org.apache.mahout.common.StringTuple", "org.apache.hadoop.io.DoubleWritable"
SYNC = bytes.fromhex("9c3f52d7a1e84b06b57d20c96ef3184a")  # any 16 bytes that data is unlikely to hold
SYNC_INTERVAL = 2000


def read(path: Path) -> Iterator[Record]:
    try:
        data = path.read_bytes()
    except OSError as error:
        raise HowdahError(f"Cannot read {path}: {error.strerror}.") from None
    return parse(data, str(path))


def parse(data: bytes, place: str) -> Iterator[Record]:
    if data[:4] != b"SEQ\x06":
        raise HowdahError(f"{place} is not a Hadoop SequenceFile of version 6.")
    cursor = _Cursor(data, 4)
    try:
        classes = cursor.text(), cursor.text()
        if classes != (KEY_CLASS, VALUE_CLASS):
            raise HowdahError(
                f"{place} holds {quoted(classes[0])} and {quoted(classes[1])}, so it is no part of a model that "
                "trainclassifier wrote."
            )
        if any(cursor.take(2)):
            raise HowdahError(
                f"{place} is compressed, which Howdah does not read. Write it again with mapred.output.compress=false."
            )
        for _ in range(2 * cursor.integer()):
            cursor.text()
        sync = cursor.take(16)
        while cursor.at < len(data):
            size = cursor.integer()
            if size == -1:
                if cursor.take(16) != sync:
                    raise ValueError("a sync mark is wrong")
                continue
            key_size = cursor.integer()
            start = cursor.at
            key = tuple([cursor.text() for _ in range(cursor.integer())])
            if cursor.at - start != key_size or size != key_size + 8:
                raise ValueError("a record's length is wrong")
            yield key, struct.unpack(">d", cursor.take(8))[0]
    except HowdahError:
        raise
    except ValueError as error:
        raise HowdahError(f"{place} is cut off or damaged at byte {cursor.at:,}: {error}. Copy it again.") from None


class _Cursor:
    def __init__(self, data: bytes, at: int) -> None:
        self.data, self.at = data, at

    def take(self, size: int) -> bytes:
        taken = self.data[self.at : self.at + size]
        if len(taken) != size:
            raise ValueError("it ends inside a record")
        self.at += size
        return taken

    def integer(self) -> int:
        return int.from_bytes(self.take(4), signed=True)

    def text(self) -> str:
        size = self.take(1)[0]
        if size > 127:
            if not 0x8C <= size < 0x90:
                raise ValueError("a string's length is wrong")
            size = int.from_bytes(self.take(0x90 - size))
        return self.take(size).decode()


def write(file: IO[bytes], records: Iterable[Record]) -> None:
    offset = file.write(b"SEQ\x06" + _text(KEY_CLASS) + _text(VALUE_CLASS) + bytes(6) + SYNC)
    last_sync = 0
    for strings, value in records:
        if offset >= last_sync + SYNC_INTERVAL:
            offset = last_sync = offset + file.write(struct.pack(">i", -1) + SYNC)
        key = b"".join(map(_text, strings))
        offset += file.write(
            struct.pack(">iii", len(key) + 12, len(key) + 4, len(strings)) + key + struct.pack(">d", value)
        )


def _text(string: str) -> bytes:
    data = string.encode()
    width = (len(data).bit_length() + 7) // 8
    return (bytes([len(data)]) if len(data) < 128 else bytes([0x90 - width]) + len(data).to_bytes(width)) + data


def dump(path: Path, substring: int | None = None, only_count: bool = False) -> Iterator[str]:
    """The lines that Mahout's seqdumper prints."""
    records = read(path)
    count = 0
    yield f"Input Path: {path}"
    yield f"Key class: class {KEY_CLASS} Value Class: class {VALUE_CLASS}"
    for key, value in records:
        count += 1
        if not only_count:
            yield f"Key: [{', '.join(key)}]: Value: {_as_java_prints(value)[:substring]}"
    yield f"Count: {count}"


def _as_java_prints(value: float) -> str:
    if not math.isfinite(value):
        return str(value).replace("nan", "NaN").replace("inf", "Infinity")
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    digits, exponent = np.format_float_scientific(value, trim="0").split("e")
    return f"{digits}E{int(exponent)}"
