"""Dotted paths into nested values, such as `metadata.label`. A path goes through a list by going into each item."""

from collections.abc import Iterable, Iterator
from typing import Any

MOST_DEPTH, MOST_PATHS = 8, 1_000


def paths_in(records: Iterable[dict[str, Any]]) -> list[str]:
    """Those of two keys or more, in order of appearance."""

    def below(value: Any, path: str, depth: int) -> Iterator[str]:
        if depth < MOST_DEPTH and isinstance(value, list):
            yield from (found for item in value[:10] for found in below(item, path, depth + 1))
        elif depth < MOST_DEPTH and isinstance(value, dict):
            # Keys that are numbers are rows, as pandas writes them by default. To pick one would lose the rest.
            for key, inner in (pair for pair in value.items() if not pair[0].isdecimal()):
                yield f"{path}.{key}"
                yield from below(inner, f"{path}.{key}", depth + 1)

    found = (path for record in records for key, value in record.items() for path in below(value, key, 0))
    return list(dict.fromkeys(found))[:MOST_PATHS]


def cells_at(paths: Iterable[str], records: list[dict[str, Any]]) -> dict[str, list[Any]]:
    return {path: [pick(record, path) for record in records] for path in paths}


def pick(value: Any, path: str) -> Any:
    """The value at a path, or None. Through a list, it is a list of all that the items have there."""
    if isinstance(value, list):
        picked = [found for item in value if (found := pick(item, path)) is not None]
        return [one for found in picked for one in (found if isinstance(found, list) else [found])] or None
    if not isinstance(value, dict):
        return None
    if path in value:
        return value[path]
    key, _, rest = path.partition(".")
    return pick(value.get(key), rest) if rest else None
