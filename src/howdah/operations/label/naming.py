"""Labels as a person types them."""

from collections.abc import Sequence

from howdah.corpus.layout.spelling import Speller
from howdah.corpus.options import ReadOptions
from howdah.errors import HowdahError, quoted
from howdah.output import printable

PLACE = "The labels"


def checked_labels(typed: Sequence[str], names: Sequence[str], multi_label: bool) -> tuple[str, ...]:
    """As `train` will read them beside `names`. Another spelling of one of those becomes that one."""
    speller = Speller(ReadOptions(similar_labels="merge"), names)
    labels = tuple(dict.fromkeys(speller.spell(label, PLACE) or "" for label in typed))
    for label in labels:
        if label not in names and (not label or printable(label) != label):
            raise HowdahError(f"{quoted(label)} cannot be a label.")
    if not multi_label and not set(labels) <= set(names):
        speller = Speller(ReadOptions(similar_labels="keep"))
        for label in (*names, *labels):
            speller.spell(label, PLACE)
        if several := speller.first_list(multi_label):
            raise HowdahError(f"The label {quoted(several[0])} would look like several. Choose a name without | ; or ,")
    return labels
