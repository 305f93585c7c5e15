"""Finds the files that a path, a glob or a URL names."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from typing import Any
from urllib.parse import urlsplit

from howdah.corpus.io.files import STANDARD_INPUT, File, is_hidden
from howdah.documents.tally import Tally, skipped
from howdah.errors import HowdahError, quoted
from howdah.machine import with_slashes


@dataclass(frozen=True)
class Folder:
    files: list[File]  # all below it that are to be read
    tally: Tally = Tally()  # those that are not

    @classmethod
    def of(cls, files: Iterable[File]) -> "Folder":
        """Passes over what is hidden, and counts it. A hidden folder may be a label, so it is named."""
        kept = []
        reasons = Counter[str]()
        folders = set()
        for file in files:
            parts = file.name.split("/")
            if "_delta_log" in parts[:-1]:
                raise HowdahError(
                    f"{file.path.partition('_delta_log')[0]} is a Delta table: it has a _delta_log, so its files may "
                    "hold rows that were deleted. Write it as plain Parquet, or give howdah.spark a DataFrame."
                )
            hidden = next((place for place, part in enumerate(parts) if is_hidden(part)), None)
            if hidden is None:
                kept.append(file)
            elif hidden == len(parts) - 1:
                reasons["hidden or system file"] += 1
            else:
                folders.add(tuple(parts[: hidden + 1]))
        reasons.update(f"the hidden folder {quoted(folder[-1])}" for folder in folders)
        return cls(kept, Tally(skipped=reasons))


Found = File | Folder


def changed(found: Found, **changes: Any) -> Found:
    """With the same changes to each file."""
    if isinstance(found, File):
        return replace(found, **changes)
    return replace(found, files=[replace(file, **changes) for file in found.files])


def find(path: str) -> list[Found]:
    if path == STANDARD_INPUT:
        return [File(path, path, None)]
    if os.path.exists(path):
        return [_local(path)]
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", path):
        return _remote(path)
    matches = sorted(glob.glob(path, recursive=True))
    if "**" in path:  # it matches folders and also their files
        matches = list(filter(os.path.isfile, matches))
    return _matched([_local(match) for match in matches if not is_hidden(os.path.basename(match))], len(matches), path)


def _matched(visible: list[Found], matches: int, pattern: str) -> list[Found]:
    if not visible:
        raise HowdahError(f"There is no file or folder {pattern}. Check the path.")
    hidden = matches - len(visible)
    return [*visible, Folder([], skipped("hidden or system file", hidden))] if hidden else visible


def without_secrets(path: str) -> str:
    """A URL without its credentials and options."""
    return re.sub(r"://.*@", "://", path.partition("?")[0]) if "://" in path else path


def _local(path: str) -> Found:
    path = with_slashes(path)
    if os.path.isdir(path):
        return Folder.of(_walk(path, "", frozenset()))
    return File(path, path, os.path.getsize(path) if os.path.isfile(path) else None)


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up the tree
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted(listing, key=lambda entry: entry.name)
        for entry in entries:
            path = with_slashes(entry.path)
            if is_hidden(entry.name):  # it is only counted, so nothing in it is looked at
                yield File(path, prefix + entry.name + "/" * entry.is_dir(), 0)
            elif entry.is_dir():
                yield from _walk(path, f"{prefix}{entry.name}/", ancestors | {real})
            elif entry.is_file() or entry.is_symlink():
                yield File(path, prefix + entry.name, entry.stat().st_size)
    except OSError as error:
        raise HowdahError(f"Cannot read {error.filename}: {error.strerror}.") from error


def _remote(url: str) -> list[Found]:
    from pyarrow import ArrowException, fs

    if urlsplit(url).scheme in ("http", "https"):
        raise HowdahError(f"Howdah does not download {without_secrets(url)}. Save it first, or pipe it in as -.")
    try:
        system, path = fs.FileSystem.from_uri(url)
        info = None if "*" in path else system.get_file_info(path)
        if info is not None and info.is_file:
            return [File(path, path, info.size, system)]
        folder = path.rstrip("/") if info is not None else path.partition("*")[0].rpartition("/")[0]
        listing = system.get_file_info(fs.FileSelector(folder, allow_not_found=True, recursive=True))
    except (OSError, ArrowException) as error:
        cause = str(error).replace(url, without_secrets(url))
        raise HowdahError(f"Cannot reach {without_secrets(url)}: {cause}") from None
    files = [File(item.path, item.path[len(folder) + 1 :], item.size, system) for item in listing if item.is_file]
    files.sort(key=lambda file: file.name.split("/"))
    if info is not None:
        return _matched([Folder.of(files)] if files else [], 1, without_secrets(url))
    files = [f for f in files if fnmatchcase(f.path, path) and ("**" in path or f.path.count("/") == path.count("/"))]
    return _matched([*Folder.of(files).files], len(files), without_secrets(url))
