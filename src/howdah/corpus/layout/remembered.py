"""The choice of columns that a model keeps, so that later tables are read as its training table was."""

from collections.abc import Sequence

from howdah.corpus.io.source import Source
from howdah.corpus.layout.usual_names import LABEL_NAMES, TEXT_NAMES, find_named, simplified
from howdah.documents.tally import ColumnNames, Tally
from howdah.errors import listed

PLAIN_NAMES = {"", "id", "text", "label"}  # a table of just these, as `convert` writes it, suits any model


def remember(texts: list[int], label: int, names: Sequence[str]) -> Tally:
    """Only named columns that were joined, or that took the place of one that would be read without a flag."""
    if any(not names[index] or names[index].isdecimal() for index in (*texts, label)):
        return Tally()
    usual = (find_named(tiers, names, range(len(names))) for tiers in (TEXT_NAMES, LABEL_NAMES))
    if len(texts) > 1 or any(len(a) == 1 and a != b for a, b in zip(usual, (texts, [label]), strict=True)):
        return Tally(
            columns=frozenset([ColumnNames(tuple(simplified(names[i]) for i in texts), simplified(names[label]))])
        )
    return Tally()


def recall(role: str, names: Sequence[str], free: list[int], source: Source) -> list[int]:
    """The model's columns for the "text" or the "label", if it has any."""
    known = source.request.known_columns
    wanted = () if known is None else known.texts if role == "text" else (known.label,)
    found = [find_named([{name}], names, free) for name in wanted]
    if all(len(places) == 1 for places in found):
        return [places[0] for places in found]
    if set(map(simplified, names)) <= PLAIN_NAMES or not (role == "text" or source.request.labelled):
        return []
    raise source.error(
        f"the model takes its {role} from {listed(wanted)}, and the columns here are {listed(names)}. "
        f"Choose with --{role}-column."
    )
