"""Notices a column such as `title` that would be taken for the text, while the real text stands beside it."""

from collections.abc import Mapping, Sequence

from howdah.corpus.io.source import Source
from howdah.errors import quoted

ROWS_LOOKED_AT = 200
MUCH_LONGER = 3  # times
SHORTEST_TEXT = 60  # bytes on average. Dates, names and addresses have fewer.


def check_is_no_title(name: str, others: Sequence[str], cells: Mapping[str, Sequence[object]], source: Source) -> None:
    """`cells` are each column's first ones."""
    lengths = {other: _mean_length(list(filter(_is_prose, map(_joined, cells.get(other, ()))))) for other in others}
    longest = max(lengths, key=lengths.__getitem__, default=None)
    if longest and lengths[longest] >= max(MUCH_LONGER * _mean_length(cells.get(name, ())), SHORTEST_TEXT):
        raise source.error(
            f"{quoted(name)} may hold the text, but {quoted(longest)} is much longer. Choose with --text-column NAME "
            "(repeat it to join several)."
        )


def _joined(cell: object) -> object:
    """A list of paragraphs is a text, and a list of tags is none."""
    return "\n".join(item for item in cell if _is_prose(item) and len(item) > 30) if isinstance(cell, list) else cell


def _is_prose(cell: object) -> bool:
    """A link or a hash may be long too, but has no space, and is ASCII."""
    return isinstance(cell, str) and (" " in cell or not cell.isascii())


def _mean_length(cells: Sequence[object]) -> float:
    sizes = [len(cell.encode(errors="replace")) for cell in cells if isinstance(cell, str) and cell]
    return sum(sizes) / max(len(sizes), 1)
