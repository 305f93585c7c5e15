"""Where a Mahout model directory keeps each kind of value."""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from howdah.errors import HowdahError
from howdah.mahout import sequence_file
from howdah.output import PathLike, replacing_folder

# By the names that `inspection.dump` gives them: the folder, and the tag that starts each key.
PLACES = {
    "weight": ("trainer-tfIdf/trainer-tfIdf", "__WT"),
    "sigma_j": ("trainer-weights/Sigma_j", "__SJ"),
    "sigma_k": ("trainer-weights/Sigma_k", "__SK"),
    "total": ("trainer-weights/Sigma_kSigma_j", "_SJSK"),
    "theta": ("trainer-thetaNormalizer", "_LTN"),
}
MODEL_FILES = r"trainer-[\w/-]+/(part-\d+|_SUCCESS|_logs/.*)|_SUCCESS"


@contextmanager
def output_folder(path: PathLike, own_files: str, what: str) -> Iterator[Path]:
    """Replaces a folder only if each of its files matches `own_files`, as those of an earlier run do."""
    names = [
        Path(folder, re.sub(r"^\.(.*)\.crc$", r"\1", name)).relative_to(path).as_posix()
        for folder, _, files in os.walk(path)
        for name in files
    ]
    if os.path.isfile(path) or not all(re.fullmatch(own_files, name) for name in names):
        raise HowdahError(f"{path} exists and is not {what}, so it is left alone. Choose another output.")
    with replacing_folder(path) as draft:
        yield draft


def write_part(folder: Path, records: Iterable[sequence_file.Record]) -> None:
    """In the order in which Java compares the keys."""
    folder.mkdir(parents=True, exist_ok=True)
    with open(folder / "part-00000", "wb") as file:
        sequence_file.write(file, sorted(records, key=lambda record: [part.encode("utf-16-be") for part in record[0]]))
