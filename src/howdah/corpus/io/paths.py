"""Finds the files that a path, a glob or a URL names."""

import glob
import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from howdah.corpus.io.files import STANDARD_INPUT, File, is_hidden
from howdah.errors import HowdahError

Found = File | list[File]  # a file, or all the files below a folder


def find(path: str) -> list[Found]:
    if path == STANDARD_INPUT:
        return [File(path, path, None)]
    if os.path.exists(path):
        return [_local(path)]
    if re.match(r"[a-zA-Z][a-zA-Z0-9+]+://", path):
        return _remote(path)
    matches = [match for match in sorted(glob.glob(path, recursive=True)) if not is_hidden(os.path.basename(match))]
    if "**" in path:  # it matches folders and also their files
        matches = list(filter(os.path.isfile, matches))
    if not matches:
        raise HowdahError(f"There is no file or folder {path}. Check the path.")
    return list(map(_local, matches))


def without_secrets(path: str) -> str:
    """A URL without its credentials and options."""
    return re.sub(r"://.*@", "://", path.partition("?")[0]) if "://" in path else path


def _local(path: str) -> Found:
    if os.path.isdir(path):
        return list(_walk(path, "", frozenset()))
    return File(path, path, os.path.getsize(path) if os.path.isfile(path) else None)


def _walk(folder: str, prefix: str, ancestors: frozenset[str]) -> Iterator[File]:
    real = os.path.realpath(folder)
    if real in ancestors:  # a link back up the tree
        return
    try:
        with os.scandir(folder) as listing:
            entries = sorted((entry for entry in listing if not is_hidden(entry.name)), key=lambda entry: entry.name)
        for entry in entries:
            if entry.is_dir():
                yield from _walk(entry.path, f"{prefix}{entry.name}/", ancestors | {real})
            elif entry.is_file() or entry.is_symlink():
                yield File(entry.path, prefix + entry.name, entry.stat().st_size)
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
    files = sorted((f for f in files if not any(map(is_hidden, f.name.split("/")))), key=lambda f: f.name.split("/"))
    if info is None:
        files = [
            f for f in files if fnmatchcase(f.path, path) and ("**" in path or f.path.count("/") == path.count("/"))
        ]
    if not files:
        raise HowdahError(f"There is no file or folder {without_secrets(url)}. Check the path.")
    return [files] if info is not None else [*files]
