"""Mahout's split: some lines of each file go to the test set."""

import random
from collections.abc import Container
from dataclasses import dataclass
from math import floor
from pathlib import Path

from howdah.corpus.read import read
from howdah.errors import HowdahError
from howdah.output import replacing


@dataclass(frozen=True)
class Selection:
    size: int | None = None
    percent: int | None = None
    location: int = 100  # where the block of test lines starts, in percent
    at_random: bool = False

    def lines(self, count: int, name: str) -> Container[int]:
        size = _rounded(count * (self.percent or 0) / 100) if self.size is None else self.size
        if size > count:
            raise HowdahError(f"{name} has {count:,} lines, so it cannot give {size:,} for testing.")
        start = min(_rounded(count * self.location / 100), count - size)
        return set(random.Random(name).sample(range(count), size)) if self.at_random else range(start, start + size)


def split_files(source: Path, train: Path, test: Path, selection: Selection, charset: str) -> int:
    """Both outputs keep each file's name. Returns the number of files."""
    corpus = read(source, encoding=charset)
    if train.resolve() == test.resolve():
        raise HowdahError("The training and the test output are the same folder.")
    if "\n".encode(charset) != b"\n":
        raise HowdahError(f"Lines in {charset} cannot be split. Convert the files to UTF-8.")
    plans = []
    for path in (Path(file.path) for file in corpus.files if not source.is_dir() or "/" not in file.name):
        with open(path, "rb") as lines:
            plans.append((path, selection.lines(sum(1 for _ in lines), path.name)))
        for folder in (train, test):
            folder.mkdir(parents=True, exist_ok=True)
            corpus.check_output(folder / path.name)
    if not plans:
        raise HowdahError(f"There are no files in {source}.")
    for path, chosen in plans:
        with open(path, "rb") as lines, replacing(train / path.name) as rest, replacing(test / path.name) as held:
            for number, line in enumerate(lines):
                (held if number in chosen else rest).write(line.removesuffix(b"\n") + b"\n")
    return len(plans)


def _rounded(value: float) -> int:
    return floor(value + 0.5)  # as Java does; Python rounds halves to even
