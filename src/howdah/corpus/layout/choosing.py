"""Finds the text, the label and the id among the names of a table's columns."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from howdah.corpus.io.source import Source
from howdah.corpus.layout.columns import Layout
from howdah.corpus.layout.filled import all_own_columns
from howdah.corpus.layout.lengths import check_is_no_title
from howdah.corpus.layout.remembered import is_plain, recall, remember
from howdah.corpus.layout.suggestions import is_sheet, layout_of_sheet
from howdah.corpus.options import ColumnName
from howdah.documents.records import lacks_field
from howdah.documents.tally import Tally, chosen
from howdah.documents.usual_names import (
    ID_NAMES,
    LABEL_NAMES,
    TEXT_NAMES,
    find_named,
    is_second_choice,
    is_unnamed,
    simplified,
)
from howdah.errors import listed, quoted
from howdah.fields import MAIL_FIELDS


def choose_layout(
    names: Sequence[str],
    source: Source,
    nested: Sequence[str] = (),
    first_cells: Callable[[], Mapping[str, Sequence[object]]] = dict,
) -> Layout:
    """Flags come first, then the model's columns, then the usual names. `nested` are dotted paths into `names`."""
    options, labelled, needs_labels = source.options, source.request.labelled, source.request.needs_labels
    if is_sheet(names):
        source.is_of_suggestions = True
        return replace(layout_of_sheet(names, labelled), fields=tuple(_fields(names, source)))
    if is_by_own_names := _is_plain_among_others(names, source):
        options = replace(options, text_columns=(), label_columns=(), id_column=None)
    constants = {key: value for key, value in source.file.partitions.items() if key not in names}
    added = all_own_columns(names)
    own = [index for index, name in enumerate([*names, *constants]) if not is_unnamed(name) and index not in added]
    names = [*names, *constants, *nested]
    texts = [_given(column, names, "--text-column", source) for column in options.text_columns]
    lacks_labels = labelled and not needs_labels and _lacks(options.label_columns, names)
    labelled = labelled and not lacks_labels
    labels = [_given(column, names, "--label-column", source) for column in options.label_columns if labelled]
    ids = [] if options.id_column is None else [_given(options.id_column, names, "--id-column", source)]
    if set(texts) & set(labels):
        raise source.error("--text-column and --label-column name the same column.")

    fields = _fields(names, source)
    if set(fields) & set(labels):
        raise source.error("--field and --label-column name the same column.")

    def free(among: Iterable[int]) -> list[int]:
        return [index for index in among if index not in (*texts, *labels, *ids, *fields)]

    texts = texts or recall("text", names, [*free(range(len(names))), *fields], source)
    labels = labels or recall("label", names, free(range(len(names))), source)
    if not labelled and not labels:  # a label's column is never the text, even where no label is wanted
        labels = find_named([{simplified(str(column)) for column in options.label_columns}], names, free(own))
    several_texts, several_labels = bool(texts), bool(labels)
    texts = texts or find_named(TEXT_NAMES, names, free(own))
    labels = labels or find_named(LABEL_NAMES, names, free(own))
    ids = ids or find_named(ID_NAMES, names, [*free(own), *fields])[:1]

    own = [index for index in own if names[index] not in constants]
    rest = free(own)
    beside_the_text = [names[index] for index in free(range(len(names)))]
    if len(rest) == 1 and not texts and (labels or not needs_labels):
        texts = rest
    elif (
        len(rest) == 1 and texts and not labels and len(set(own) - set(fields)) == 2 and not source.folder_may_be_label
    ):
        labels = rest if needs_labels or (labelled and _are_labels(names[rest[0]], first_cells(), source)) else []
    unclear = {}
    if not several_texts and len(texts) != 1:
        unclear["text"] = "--text-column NAME (repeat it to join several)"
    if labelled and not several_labels and (len(labels) > 1 or (needs_labels and not labels)):
        unclear["label"] = "--label-column NAME"
    for role, usual in (("text", TEXT_NAMES), ("label", LABEL_NAMES)):
        if (
            role in unclear
            and (taken := find_named(usual, names, fields))
            and not (texts if role == "text" else labels)
        ):
            raise source.error(f"{quoted(names[taken[0]])} is given as a field, and no other column holds the {role}.")
    if unclear:
        whole = " If all of a file or folder has one label, give --from LABEL=PATH." * (needs_labels and not labels)
        if whole and source.request.every_row:
            whole = " If there is none to fill in, add an empty column called label."
        elif whole and not source.request.known_labels:
            whole += " If it has no labels yet, start with `howdah suggest`."
        raise source.error(
            f"cannot tell which column holds the {' and which the '.join(unclear)}. "
            f"The columns are {listed(names)}. Choose with {' and '.join(unclear.values())}.{whole}"
        )
    if not several_texts and is_second_choice(names[texts[0]]):
        check_is_no_title(names[texts[0]], beside_the_text, first_cells(), source)
    if labelled and labels and not options.label_columns and not source.request.every_row:
        _check_not_predictions(labels[0], names, source)

    unread = [names[index] for index in free(own)]
    labels = labels if labelled else []
    layout = Layout(tuple(names), tuple(texts), tuple(labels), ids[0] if ids else None, constants, tuple(fields))
    tally = remember(texts, labels, names) if options.text_columns or options.label_columns else Tally()
    if rest and not (options.text_columns and (options.label_columns or not labelled)):
        tally += chosen(" ".join(_describe_choice(layout, unread, source)))
    if labelled and unread and not labels:
        tally += chosen(
            f"No labels were read from {source.file}. If a column among {listed(unread, 8)} has labels, name it with "
            "--label-column."
        )
    if needs_labels and not source.request.every_row and "probability" in unread:
        tally += chosen(
            f"{source.file} has a column 'probability', but none with Howdah's answers. If --fill wrote it, empty each "
            "label that nobody has checked, or those are taken for yours."
        )
    if is_by_own_names:
        tally += chosen(
            f"The options for columns do not fit {source.file}, so it was read by its own: {listed(names)}."
        )
    if lacks_labels and not options.has_no_labels:
        tally += chosen(f"{source.file} has no column {listed(options.label_columns)}, so its rows have no label.")
    return replace(layout, tally=tally)


def _fields(names: Sequence[str], source: Source) -> list[int]:
    """A table has none of a mail's."""
    fields = source.request.fields if source.request.fields != MAIL_FIELDS else ()
    for field in fields:
        if _lacks([field.name], names):
            raise source.error(lacks_field(field.name, names))
    return [_given(field.name, names, "--field", source) for field in fields]


def _lacks(columns: Sequence[ColumnName], names: Sequence[str]) -> bool:
    present = {*map(simplified, names), *map(str, range(1, len(names) + 1))}
    return bool(columns) and not any(simplified(str(column)) in present for column in columns)


def _is_plain_among_others(names: Sequence[str], source: Source) -> bool:
    """A table of just `text` and `label` needs no flags, so those that do not fit it are for the other files."""
    options = source.options
    own = set(map(simplified, names))
    lacks_any = any(_lacks([column], names) for column in options.columns)
    return source.request.shares_options and "text" in own and is_plain(names) and lacks_any


def _are_labels(name: str, first_cells: Mapping[str, Sequence[object]], source: Source) -> bool:
    """Of the only column beside the text, where there may be no labels. Ticket numbers seldom come again."""
    cells = first_cells.get(name, ())
    if any(cell in (None, "") for cell in cells):
        return True
    if 2 * len(set(map(str, cells))) >= len(cells):
        return False
    raise source.error(
        f"cannot tell whether {quoted(name)} holds labels. If so, name it with --label-column; or else give "
        "--label-column none."
    )


def _describe_choice(layout: Layout, unread: list[str], source: Source) -> Iterator[str]:
    texts, labels = (listed(layout.names[index] for index in indices) for indices in (layout.texts, layout.labels))
    yield f"Took the text from {texts}{labels and f', and the label from {labels}'}."
    if unread:
        yield f"Not read: {listed(unread, 8)}."
    more = find_named(TEXT_NAMES, unread, range(len(unread)))
    if more and labels and not (source.options.text_columns or source.request.known_labels):
        yield f"To learn from {quoted(unread[more[0]])} too, give --text-column for it and for {texts}."


def _check_not_predictions(label: int, names: Sequence[str], source: Source) -> None:
    if list(names[label : label + 2]) == ["label", "probability"] and label + 1 not in all_own_columns(names):
        raise source.error(
            "the column 'label' looks like a model's answers. Name the column of the true labels with --label-column."
        )


def _given(column: ColumnName, names: Sequence[str], flag: str, source: Source) -> int:
    matches = [index for index, name in enumerate(names) if name == column] or [
        index for index, name in enumerate(names) if simplified(name) == simplified(str(column))
    ]
    if len(matches) == 1 and isinstance(column, str):
        return matches[0]
    if str(column).isdecimal() and 1 <= int(column) <= len(names):
        return int(column) - 1
    problem = "fits several columns" if len(matches) > 1 else "is not a column"
    raise source.error(
        f"{flag} {quoted(column)} {problem}. Give a number from 1 to {len(names)}, or one of {listed(names)}."
    )
