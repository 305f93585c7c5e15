"""Writes files whole or not at all, and keeps users' text from acting on a terminal."""

import json
import os
import re
import shutil
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from howdah.errors import HowdahError
from howdah.machine import CAN_REPLACE_OPEN_FILES, trying_lock

PathLike = str | os.PathLike[str]
# A folder's mode for executors, which may run under another account. They can add files, but not list them.
OPEN_TO_WRITERS = 0o1733
PATIENCE_SECONDS = 3
UNKNOWN_LABEL = "(unknown)"  # in brackets, because a real label may be called unknown

# Control codes, line separators, marks that reorder a line, and the stand-ins for undecodable file names.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(value: object) -> str:
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], str(value))


def json_line(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def check_writable(path: PathLike) -> None:
    """Fails now rather than after the work."""
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise HowdahError(f"Cannot write {path}: it is a folder. Give the name of a file.")
    if not target.parent.is_dir():
        raise HowdahError(f"Cannot write {path}: there is no folder {Path(path).parent}. Create it first.")
    if not CAN_REPLACE_OPEN_FILES and target.is_file():
        _patiently(lambda: target.open("r+b").close(), path)


def check_spares_inputs(path: PathLike, inputs: Iterable[PathLike | int]) -> None:
    """No output may be an input, by any name or link. A number stands for an open file."""
    if os.path.isfile(path):
        target = os.stat(path)
        if any(os.path.samestat(target, os.stat(own)) for own in inputs):
            raise HowdahError(f"{path} is also an input, and would be overwritten. Choose another name.")


@contextmanager
def sole_owner(path: Path, refusal: str) -> Iterator[None]:
    """Locks a file that is there only for that."""
    with trying_lock(path) as is_ours:
        if not is_ours:
            raise HowdahError(refusal)
        yield


def _patiently(step: Callable[[], object], path: PathLike) -> None:
    """Where an open file cannot be replaced, a virus scanner or a server may be reading this one for a moment."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            step()
            return
        except PermissionError:
            if CAN_REPLACE_OPEN_FILES:
                raise
            if time.monotonic() > deadline:
                raise HowdahError(
                    f"Cannot write {path}: it is read-only, or open in a program such as Excel. Close it there, or "
                    "choose another name."
                ) from None
            time.sleep(0.05)


def move_over(draft: PathLike, target: PathLike) -> None:
    _patiently(lambda: os.replace(draft, target), target)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".howdah-{os.urandom(6).hex()}.tmp")


@contextmanager
def drop_box(path: PathLike) -> Iterator[Path]:
    """A path with the same name in an open folder. The file that is put there takes the place of `path` at the end."""
    target = Path(os.path.realpath(path))
    folder = _draft_beside(target)
    try:
        folder.mkdir()
        folder.chmod(OPEN_TO_WRITERS)
        yield folder / Path(path).name
        move_over(folder / Path(path).name, target)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing_folder(path: PathLike) -> Iterator[Path]:
    """A folder that takes the place of `path` once it is complete. The caller has made sure that `path` may go."""
    target = Path(os.path.realpath(path))
    draft, old = _draft_beside(target), _draft_beside(target)
    try:
        draft.mkdir(parents=True)
        yield draft
        if target.exists():
            target.rename(old)
        draft.rename(target)
    except OSError as error:
        raise HowdahError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
    finally:
        if old.exists() and not target.exists():
            old.rename(target)
        for leftover in (draft, old):
            shutil.rmtree(leftover, ignore_errors=True)


@contextmanager
def replacing(path: PathLike) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete. Readers of the old file keep the old file."""
    check_writable(path)
    if os.path.exists(path) and not os.path.isfile(path):  # a device or a pipe cannot be replaced
        with open(path, "wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))
    draft = _draft_beside(target)
    try:
        with open(draft, "xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        move_over(draft, target)
    except OSError as error:
        raise HowdahError(f"Cannot write {path}: {error.strerror or error}. Nothing was changed.") from error
    finally:
        draft.unlink(missing_ok=True)
