"""Finds the header among the first rows of a CSV file or a sheet, and never guesses between header and data."""

from dataclasses import dataclass
from itertools import dropwhile
from statistics import median

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout, choose_layout
from howdah.corpus.layout.usual_names import ID_NAMES, LABEL_NAMES, TEXT_NAMES, simplified
from howdah.documents.tally import Tally, skipped
from howdah.errors import listed

Row = list[str]
MOST_TITLE_ROWS = 12
_USUAL = [set().union(*tiers) for tiers in (TEXT_NAMES, LABEL_NAMES, ID_NAMES)]


@dataclass(frozen=True)
class Heading:
    names: list[str]
    layout: Layout
    rows: int  # how many rows that are not blank come before the data

    @property
    def tally(self) -> Tally:
        return self.layout.tally + skipped("row above the header", max(self.rows - 1, 0))


def read_heading(rows: list[Row], source: Source) -> Heading:
    """`rows` are the first that are not blank."""
    options = source.options
    numbered = bool(options.columns) and all(str(column).isdecimal() for column in options.columns)
    if options.header is False or (numbered and not options.header):
        names = [str(number) for number in range(1, max(map(len, rows)) + 1)]
        if len(names) == 2 and not options.columns:
            return Heading(names, Layout((1,), 0, None), 0)
        layout = choose_layout(names, source)
        check_first_row_is_data(rows, layout.texts[0], layout.label, source)
        return Heading(names, layout, 0)
    place = find_header(rows, source)
    if place is None:
        place = find_lone_header(rows, source)
    if place is None and (options.header or options.columns):
        place = next((place for place, row in enumerate(rows[:MOST_TITLE_ROWS]) if _filled(row) > 1), 0)
    if place is None:
        flags = "--text-column and --label-column" if source.request.labelled else "--text-column"
        alone = "" if source.request.labelled else " If each line is one text, give --format lines."
        raise source.error(
            f"cannot tell which columns to read. The first row is {listed(rows[0], 8)}. Give {flags}: "
            f"by name if that row is a header, or by number from 1 if it is data.{alone}"
        )
    names = [name.strip() for name in rows[place]]
    return Heading(names, choose_layout(names, source), place + 1)


def find_lone_header(rows: list[Row], source: Source) -> int | None:
    """The name above one column of texts. Where semicolons part the cells, a spreadsheet leaves their commas bare."""
    if source.request.labelled:
        return None
    given = {simplified(str(column)) for column in source.options.columns} - {"1"}
    cells = [simplified(row[0]) if len(row) == 1 else None for row in rows[:MOST_TITLE_ROWS]]
    if given:
        return next((place for place, cell in enumerate(cells) if cell in given), None)
    widths = [len(row) for row in dropwhile(lambda row: len(row) == 1, rows)]
    is_title = len(widths) > 3 and len(set(widths)) == 1  # above a table
    return 0 if cells[0] in TEXT_NAMES[0] or (cells[0] and source.options.header and not is_title) else None


def find_header(rows: list[Row], source: Source) -> int | None:
    def merit(place: int) -> tuple[int, int]:
        certain = certainty(rows, place, source)
        return certain, _filled(rows[place]) if certain == 2 else 0  # a title may hold usual names too

    best = max(range(min(len(rows), MOST_TITLE_ROWS)), key=merit, default=0)
    return best if rows and certainty(rows, best, source) else None


def certainty(rows: list[Row], place: int, source: Source) -> int:
    """2 if a row has two kinds of usual or given names, 1 if it has one and nothing speaks against it, else 0."""
    row = [simplified(cell) for cell in rows[place]]
    given = {
        simplified(column) for column in source.options.columns if isinstance(column, str) and not column.isdecimal()
    }
    if known := source.request.known_columns:
        given |= {*known.texts, known.label}
    kinds = [*(names - given for names in _USUAL), *({name} for name in given)]
    # A label that happens to be a usual name, such as `question`, comes again below.
    fresh = [
        cell
        for column, cell in enumerate(row)
        if any(cell in names for names in kinds)
        and not any(other != rows[place] and other[column : column + 1] == [rows[place][column]] for other in rows)
    ]
    found = sum(any(cell in names for cell in fresh) for names in kinds)
    if found != 1:
        return min(found, 2)
    only_titles_above = all(_filled(above) == 1 for above in rows[:place])
    is_widest = _filled(rows[place]) > 1 or (place == 0 and all(_filled(other) == 1 for other in rows))
    named = any(cell in given or cell in TEXT_NAMES[0] | LABEL_NAMES[0] | ID_NAMES[0] for cell in fresh)
    return int(
        only_titles_above
        and is_widest
        and (named or len(row) != 2)
        and all(len(c.split()) <= (6 if len(row) > 2 else 2) for c in row)
    )


def check_first_row_is_data(rows: list[Row], text: int, label: int | None, source: Source) -> None:
    """Stops where a file is taken to have no header, but its first row looks like one."""
    if source.options.header is not None:
        return
    texts = [row[text] for row in rows if len(row) > text]
    labels = [row[label] for row in rows if label is not None and len(row) > label]
    stands_out = (
        len(labels) > 2 * len(set(labels))
        and labels.count(labels[0]) == 1
        and len(texts[0].split()) <= 3
        and 2 * len(texts[0]) < median(map(len, texts))
    )
    if stands_out or certainty(rows, 0, source) or texts[0].strip().lower() == "text":
        raise source.error(
            f"the first row, {listed(rows[0], 8)}, looks like a header. Give --header if it is, or --no-header if not."
        )


def _filled(row: Row) -> int:
    return sum(bool(cell.strip()) for cell in row)
