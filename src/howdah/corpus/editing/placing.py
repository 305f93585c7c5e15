"""Which columns of a table are edited, and which of those are new."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from howdah.corpus.layout.filled import OwnColumns, own_columns, own_names
from howdah.documents.usual_names import simplified


class Places(NamedTuple):
    label: int
    own: OwnColumns
    new_names: dict[int, str]  # by place

    @classmethod
    def among(cls, names: Sequence[str], labels: Sequence[int], fills: bool, room: Callable[[int], range]) -> "Places":
        """A table without `labels` gets a column for them. `room` finds the places for so many new columns."""
        label = labels[0] if labels else None
        name = "new label" if "label" in map(simplified, names) else "label"
        names, place = (names, label) if label is not None else ([*names, name], len(names))
        found = dict(zip([names[place], *own_names(names, place)], [label, *own_columns(names, place)], strict=True))
        missing = [name for name, column in list(found.items())[: 3 if fills else 1] if column is None]
        new_names = dict(zip(room(len(missing)), missing, strict=True))
        label, *own = (found | {name: column for column, name in new_names.items()}).values()
        assert label is not None
        return cls(label, OwnColumns(*own), new_names)
