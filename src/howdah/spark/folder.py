"""A folder of parts that the executors write, on a shared or a remote file system."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from pyarrow import fs

from howdah.corpus.io.paths import without_secrets
from howdah.corpus.read import Files
from howdah.corpus.writers.tables import Writing, table_writer, writer_of
from howdah.corpus.writers.writer import Writer
from howdah.errors import HowdahError
from howdah.output import OPEN_TO_WRITERS, replacing_folder

_OUTPUT_FILE = re.compile(r"part-\d{5,}\..+|_SUCCESS")


@dataclass(frozen=True)
class PartFolder:
    path: str
    ending: str  # the suffix, with that of any compression
    system: Any = None

    @contextmanager
    def part(self, number: int, writing: Writing) -> Iterator[Writer]:
        path = f"{self.path}/part-{number:05}{self.ending}"
        if self.system is None:
            if not os.path.isdir(self.path):
                raise HowdahError(f"An executor cannot see {os.path.dirname(self.path)}. Write to a shared place.")
            with table_writer(path, writing) as writer:
                yield writer
        else:  # under a name of its own until it is whole, since a task may run twice at once
            draft = f"{self.path}/.howdah-{os.urandom(6).hex()}.tmp"
            with (
                self.system.open_output_stream(draft, compression=None) as file,
                writer_of(file, path, writing) as writer,
            ):
                yield writer
                writer.finish()
            self.system.move(draft, path)


@contextmanager
def output_folder(path: str, suffix: str, corpus: Files) -> Iterator[PartFolder]:
    """It is complete once it holds `_SUCCESS`. A local one takes the place of an earlier output only then."""
    name = without_secrets(path).lower()
    ending = name[name.rindex(suffix) :]
    if "://" in path:
        system, place = fs.FileSystem.from_uri(path)
        if system.get_file_info(place).type != fs.FileType.NotFound:
            raise HowdahError(f"{without_secrets(path)} exists. Remove it, or choose another name.")
        system.create_dir(place)
        try:
            yield PartFolder(place, ending, system)
        except BaseException:
            system.delete_dir(place)
            raise
        for item in system.get_file_info(fs.FileSelector(place)):
            if item.base_name.startswith(".howdah-"):
                system.delete_file(item.path)
        system.open_output_stream(f"{place}/_SUCCESS").close()
        return
    if os.path.exists(path):
        if not os.path.isdir(path) or not all(map(_OUTPUT_FILE.fullmatch, os.listdir(path))):
            raise HowdahError(f"{path} exists, and is not a folder of parts. Remove it, or choose another name.")
        for part in os.listdir(path):
            corpus.check_output(os.path.join(path, part))
    with replacing_folder(path) as draft:
        mode = draft.stat().st_mode
        draft.chmod(OPEN_TO_WRITERS)
        yield PartFolder(str(draft), ending)
        draft.chmod(mode)
        for leftover in draft.glob(".howdah-*"):  # of a task that was killed
            leftover.unlink()
        (draft / "_SUCCESS").touch()
