"""The choice of columns that a model keeps, so that later tables are read as its training table was."""

from collections.abc import Sequence
from typing import Literal

from howdah.corpus.io.source import Source
from howdah.corpus.layout.filled import all_own_columns
from howdah.documents.labels import as_text
from howdah.documents.remembered import ColumnNames, Remembered
from howdah.documents.tally import Tally, to_remember
from howdah.documents.usual_names import LABEL_NAMES, TEXT_NAMES, find_named, is_second_choice, simplified
from howdah.errors import listed

PLAIN_NAMES = {"", "id", "text", "label"}  # a table of just these, as `convert` writes it, suits any model


def is_plain(names: Sequence[str]) -> bool:
    added = all_own_columns(names)
    return all(simplified(name) in PLAIN_NAMES for place, name in enumerate(names) if place not in added)


def remember(texts: list[int], labels: list[int], names: Sequence[str]) -> Tally:
    """What a model must keep of a choice that flags made: nothing, if the usual names lead to the same."""
    if not all(names[index] for index in (*texts, *labels)):
        return Tally()
    choices = [(texts, TEXT_NAMES), (labels, LABEL_NAMES)] if labels else [(texts, TEXT_NAMES)]
    pairs = [(given, find_named(tiers, names, range(len(names)))) for given, tiers in choices]
    if all(given == usual and len(given) == 1 for given, usual in pairs) and not is_second_choice(names[texts[0]]):
        return Tally()
    is_joined = len(texts) > 1 and not names[texts[0]].isdecimal()
    required = is_joined or any(len(usual) == 1 and given != usual for given, usual in pairs)
    kept = (tuple(simplified(names[index]) for index in indices) for indices in (texts, labels))
    return to_remember(Remembered(ColumnNames(next(kept), next(kept), required)))


def recall(role: Literal["text", "label"], names: Sequence[str], free: list[int], source: Source) -> list[int]:
    """The model's columns for a role, if it has any and the table has them."""
    if (known := source.request.remembered.columns) is None:
        return []
    wanted = known.texts if role == "text" else known.labels
    found = [find_named([{name}], names, free) for name in wanted]
    if all(len(places) == 1 for places in found):
        return [places[0] for places in found]
    is_needed = role == "text" or source.request.needs_labels
    if not (known.required and is_needed) or is_plain(names):
        return []
    raise source.error(
        f"the model takes its {role} from {listed(wanted)}, and the columns here are {listed(names)}. "
        f"Choose with --{role}-column."
    )


def numbers_fit(first_row: Sequence[str], source: Source) -> bool:
    """Whether the model's columns are numbers, and this row has one of its labels where it should."""
    known = source.request.remembered.columns
    if known is None or len(known.labels) != 1 or not all(map(str.isdecimal, known.texts + known.labels)):
        return False
    cell = "".join(first_row[int(known.labels[0]) - 1 :][:1])
    return cell.strip() in map(as_text, source.request.known_labels)
