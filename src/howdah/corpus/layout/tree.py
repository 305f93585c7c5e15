"""Makes sense of the files in a folder or an archive."""

import re
from dataclasses import replace

from howdah.corpus.io.files import File
from howdah.errors import HowdahError, listed, quoted

_TRAIN, _TEST = (
    re.compile(rf"(?i)(?<![a-z])({names})(?![a-z])")
    for names in ("train|training", "test|testing|dev|val|valid|validation")
)
# A message whose name starts with the time of its delivery, or ends with its flags; or Dovecot's list of them.
_MAILDIR_SIGN = re.compile(r"((?:.*/)?)(?:(?:cur|new)/(?:\d{9,}[._][^/]+|[^/]+:2,[A-Za-z]*)|dovecot-uidlist)")
_MAILDIR_MESSAGE = re.compile(r"(?:.*/)?(?:cur|new)/[^/]+")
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
    """The folders that are Maildirs, each with a slash at its end."""
    return {found[1] for file in files if (found := _MAILDIR_SIGN.fullmatch(file.name))}


def without_mail_indexes(files: list[File]) -> list[File]:
    """Leaves out what mail programs keep beside their messages, and marks those of a Maildir as mail."""
    boxes = tuple(maildirs(files))
    # Apple Mail exports a mailbox as a folder with these two files.
    indexes = {file.name.removesuffix("mbox") + "table_of_contents" for file in files if file.name.endswith("mbox")}
    kept = []
    for file in files:
        if file.name.startswith(boxes):
            if _MAILDIR_MESSAGE.fullmatch(file.name):
                kept.append(replace(file, is_mail=True))
        elif file.name not in indexes:
            kept.append(file)
    return kept
