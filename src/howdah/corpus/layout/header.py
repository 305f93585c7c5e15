"""Finds the header among the first rows of a CSV file or a sheet.

The header is the first of the fullest rows that have a *known* name: a usual one, one that a flag gives, or a model's.
A row with one of the latter two, or with `text` or `label`, comes before the others. Where it has only one known name,
nothing but titles of one cell may stand above it. Without such a row, flags must say what the first row is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest
from statistics import median
from typing import NamedTuple

from howdah.corpus.io.source import Source
from howdah.corpus.layout.choosing import choose_layout
from howdah.corpus.layout.columns import Layout
from howdah.corpus.layout.filled import is_filled
from howdah.corpus.layout.lengths import ROWS_LOOKED_AT
from howdah.corpus.layout.remembered import numbers_fit
from howdah.corpus.layout.suggestions import is_sheet
from howdah.documents.tally import Tally, skipped
from howdah.documents.usual_names import ID_NAMES, LABEL_NAMES, TEXT_NAMES, simplified
from howdah.errors import listed, quoted
from howdah.fields import MAIL_FIELDS

Row = list[str]
MOST_TITLE_ROWS = 12
USUAL = set().union(*TEXT_NAMES, *LABEL_NAMES, *ID_NAMES)


class Header(NamedTuple):
    place: int
    known_names: int


@dataclass(frozen=True)
class Heading:
    layout: Layout
    width: int
    rows: int  # how many rows that are not blank come before the data, the header included

    @property
    def tally(self) -> Tally:
        return self.layout.tally + skipped("row above the header", max(self.rows - 1, 0))


def read_heading(rows: list[Row], source: Source, label_and_text: bool = False) -> Heading:
    """`rows` are the first that are not blank. With `label_and_text`, two columns need no header and no flags."""
    if is_sheet(rows[0]) or is_filled(rows[0]):  # Howdah wrote this header, whatever flags say of other files
        return Heading(choose_layout(rows[0], source), len(rows[0]), 1)
    options = source.options
    header = find_header(rows, source)
    by_number = bool(options.columns) and all(str(column).isdecimal() for column in options.columns)
    if options.header is False or (by_number and not options.header):
        return _without_header(rows, source)
    if header is not None:
        place = header.place
    elif options.header or options.columns:  # the first row that is no title
        place = next((place for place, row in enumerate(rows[:MOST_TITLE_ROWS]) if _filled(row) > 1), 0)
    elif numbers_fit(rows[0], source) or (label_and_text and len(rows[0]) == 2):
        return _without_header(rows, source)
    else:
        flags = "--text-column and --label-column" if source.request.needs_labels else "--text-column"
        alone = "" if source.request.needs_labels else " If each line is one text, give --format lines."
        raise source.error(
            f"cannot tell which columns to read. The first row is {listed(rows[0], 8)}. Give {flags}: "
            f"by name if that row is a header, or by number from 1 if it is data.{alone}"
        )
    names = [name.strip() for name in rows[place]]

    def first_cells() -> dict[str, Sequence[str]]:
        return dict(zip(names, zip_longest(*rows[place + 1 :][:ROWS_LOOKED_AT], fillvalue=""), strict=False))

    return Heading(choose_layout(names, source, first_cells=first_cells), len(names), place + 1)


def find_header(rows: list[Row], source: Source) -> Header | None:
    named = {simplified(str(column)) for column in source.options.columns}
    if source.request.fields != MAIL_FIELDS:
        named |= {simplified(field.name) for field in source.request.fields}
    if known := source.request.remembered.columns:
        named |= {*known.texts, *known.labels}
    named = {name for name in named if not name.isdecimal()}

    def known_names(row: Row) -> set[str]:
        # A label that happens to be a usual name, such as `question`, comes again in its column.
        again = {pair for other in rows if other != row for pair in enumerate(other)}
        return {simplified(cell) for column, cell in enumerate(row) if (column, cell) not in again} & (USUAL | named)

    candidates = [
        (row, known_names(row) if (USUAL | named) & set(map(simplified, row)) else set())
        for row in rows[:MOST_TITLE_ROWS]
    ]
    if not any(names for _, names in candidates):
        return None
    row, names = max(
        (candidate for candidate in candidates if candidate[1]),
        key=lambda candidate: (bool(candidate[1] & (named | {"text", "label"})), _filled(candidate[0])),
    )
    above = rows[: rows.index(row)]
    if len(names) == 1 and any(_filled(title) > 1 for title in above):
        return None
    if above and _filled(row) == 1 and not names & named:  # in one column, a title looks like a text
        return None
    return Header(len(above), len(names))


def _without_header(rows: list[Row], source: Source) -> Heading:
    names = [str(number + 1) for number in range(len(rows[0]))]
    if len(names) == 2 and not source.options.columns and not numbers_fit(rows[0], source):
        layout = Layout(("1", "2"), texts=(1,), labels=(0,) if source.request.labelled else ())
    else:
        layout = choose_layout(names, source)
    check_first_row_is_data(rows, layout, source)
    return Heading(layout, len(names), 0)


def check_first_row_is_data(rows: list[Row], layout: Layout, source: Source) -> None:
    """Stops where a file is taken to have no header, but its first row has known names, or is unlike the rest."""
    if source.options.header is not None:
        return
    whole = [row for row in rows if len(row) > max(layout.used)]
    texts = [row[layout.texts[0]] for row in whole]
    labels = [row[index] for row in whole for index in layout.labels[:1] if index < len(row)]
    has_a_label_of_its_own = len(labels) > 2 * len(set(labels)) and labels.count(labels[0]) == 1
    is_short = len(texts[0].split()) <= 3 and 2 * len(texts[0]) < median(map(len, texts))
    if labels and not texts[0].strip() and labels.count(labels[0]) == 1 and any(map(str.strip, texts)):
        raise source.error(
            f"the first row, {quoted(labels[0])}, looks like a title. Remove it, or give --no-header if it is data."
        )
    header = find_header(rows, source)
    if (has_a_label_of_its_own and is_short) or (header and (header.place == 0 or header.known_names > 1)):
        row = rows[header.place if header else 0]
        raise source.error(
            f"the row {listed(row, 8)} looks like a header. Give --header if it is, or --no-header if not."
        )


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
