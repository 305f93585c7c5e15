"""Makes sense of the files in a folder or an archive."""

import re
from dataclasses import replace

from howdah.corpus.io.files import File
from howdah.errors import HowdahError, listed, quoted

_TRAIN, _TEST = (
    re.compile(rf"(?i)(?<![a-z])({names})(?![a-z])")
    for names in ("train|training", "test|testing|dev|val|valid|validation")
)
# The name of a message starts with the time of its delivery.
_MAILDIR_MESSAGE = re.compile(r"((?:.*/)?)(?:cur|new)/\d{9,}[._][^/]+")
_ABOUT = re.compile(r"(?i)(readme|licen[cs]e|changes)(\.\w+)?")


def inside(files: list[File], wanted: str, place: str) -> list[File]:
    """The files below the folder `wanted`, or that one file. Folders above it may be left out of its name."""
    wanted = "/" + wanted.strip("/").removeprefix("./") + "/"
    roots = [path[: path.index(wanted)] + wanted for file in files if wanted in (path := f"/{file.name}/")]
    if not roots:
        tops = dict.fromkeys(file.name.partition("/")[0] for file in files)
        raise HowdahError(f"There is no {quoted(wanted.strip('/'))} in {place}. It holds {listed(tops)}.")
    root = min(roots, key=lambda root: root.count("/"))[1:]
    return [
        replace(f, name=f.name[len(root) :] or f.name.split("/")[-1]) for f in files if f"{f.name}/".startswith(root)
    ]


def check_one_part(files: list[File], place: str, are_tables: bool, are_labels: bool) -> None:
    """Refuses a training set beside a test set: they would be read as one corpus, or as two labels.

    `are_labels` is whether the top folders are known to be labels, or no labels are wanted.
    """
    parts: dict[str, set[str]] = {}
    for file in files:
        top, *below = file.name.split("/")
        parts.setdefault(top, set()).update(["table"] if are_tables else below[:-1][:1])
    trains, tests = ([name for name in parts if pattern.search(name)] for pattern in (_TRAIN, _TEST))
    if (
        trains
        and tests
        and {*trains, *tests} == parts.keys()
        and len(parts) > 1
        and not any(parts.values())
        and not are_labels
    ):
        raise HowdahError(
            f"{place} holds {listed(parts)}, which look like parts of a corpus. Put a folder for each label into each. "
            "If these are the labels, give --format folders."
        )
    if not are_tables and len(parts) == 1 and (trains or tests) and len(*parts.values()) > 1:
        raise HowdahError(f"In {place}, the labels' folders lie in {listed(parts)}. Give that folder, or --inside.")
    both = next(((a, b) for a in trains for b in tests if a != b and parts[a] & parts[b]), None)
    if both:
        raise HowdahError(f"{place} holds both {quoted(both[0])} and {quoted(both[1])}. Choose one with --inside NAME.")


def is_about(file: File) -> bool:
    """A README or the like, beside the data."""
    return bool(_ABOUT.fullmatch(file.name.rpartition("/")[2]))


def maildirs(files: list[File]) -> set[str]:
    """The folders that are Maildirs, each with a slash at its end: those whose `cur` or `new` holds a message."""
    return {found[1] for file in files if (found := _MAILDIR_MESSAGE.fullmatch(file.name))}


def is_maildir_message(file: File) -> bool:
    return bool(_MAILDIR_MESSAGE.fullmatch(file.name))
