"""The two columns that `--fill` adds beside a column of labels: a probability, and the answer that Howdah gave.

A row is Howdah's while its label equals that answer. The answer's name says which columns it goes with, as in
`queue (Howdah answer)` for `queue` and `probability`, or `team (Howdah answer 2)` for `team` and `probability 2`.
"""

import re
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import Array
from howdah.documents.review import Verdict

_ANSWER = re.compile(r"(?:(.*) )?howdah answer( \d+)?")
KEPT = "input "  # what --keep-columns puts before a name that is taken


class OwnColumns(NamedTuple):
    """Places in a header. Either may have been deleted."""

    probability: int | None = None
    answer: int | None = None


def is_filled(names: Sequence[str]) -> bool:
    return bool(_answer_columns(names))


def all_own_columns(names: Sequence[str]) -> set[int | None]:
    return {place for answer in _answer_columns(names) for place in _with_probability(answer, names)}


def own_columns(names: Sequence[str], label: int) -> OwnColumns:
    """Those of one column of labels, even if it has been renamed."""
    if not (answers := _answer_columns(names)):
        return OwnColumns()
    name = _words(names[label])
    present = set(map(_words, names))
    named = [place for place, found in answers.items() if found[1] in (name, name.removeprefix(KEPT))]
    orphans = [place for place, found in answers.items() if found[1] not in present]
    return _with_probability((named or orphans)[0], names) if named or orphans else OwnColumns()


def own_names(names: Sequence[str], label: int) -> tuple[str, str]:
    """What the probability's column and the answer's are called, or would be."""
    answer = own_columns(names, label).answer
    numbers = (f" {number}" if number > 1 else "" for number in count(1))
    if answer is None:
        taken = {*map(_words, names), *(_probability_of(found) for found in _answer_columns(names).values())}
        number = next(number for number in numbers if f"probability{number}" not in taken)
    else:
        number = _answer_columns(names)[answer][2] or ""
    return f"probability{number}", " ".join([*names[label].split(), f"(Howdah answer{number})"])


def verdicts_on(labels: pa.Array, answers: pa.Array, probabilities: pa.Array) -> Array:
    """All three are text."""
    labels, answers = _as_compared(labels), _as_compared(answers)
    has_label, has_answer = _is_filled(labels), _is_filled(answers)
    was_answered = has_answer | _is_filled(_as_compared(probabilities))
    cases = {
        Verdict.NOT_ANSWERED: ~was_answered,
        Verdict.HELD_BACK: ~has_label,
        Verdict.UNCHECKED: arrow.to_numpy(pc.equal(labels, answers)),
        Verdict.CORRECTED: has_answer,
    }
    return np.select(list(cases.values()), list(cases), Verdict.CONFIRMED).astype(np.int8)


def _as_compared(cells: pa.Array) -> pa.Array:
    """pandas writes 5 as 5.0 in a column that has empty cells."""
    cells = pc.utf8_trim_whitespace(cells.fill_null(arrow.scalar("", cells.type)))
    return pc.replace_substring_regex(cells, r"^(-?\d+)[.,]0$", r"\1") if pc.ends_with(cells, "0").true_count else cells


def _is_filled(cells: pa.Array) -> Array:
    return arrow.to_numpy(pc.binary_length(cells)) > 0


def _words(name: str) -> str:
    """R and databases turn brackets and spaces into other marks."""
    return " ".join(re.findall(r"[^\W_]+", name.casefold()))


def _answer_columns(names: Sequence[str]) -> dict[int, re.Match[str]]:
    likely = (place for place, name in enumerate(names) if "howdah" in name.casefold())
    return {place: found for place in likely if (found := _ANSWER.fullmatch(_words(names[place])))}


def _probability_of(answer: re.Match[str]) -> str:
    return f"probability{answer[2] or ''}"


def _with_probability(answer: int, names: Sequence[str]) -> OwnColumns:
    wanted = _probability_of(_answer_columns(names)[answer])
    present = list(map(_words, names))
    return OwnColumns(next((present.index(name) for name in (KEPT + wanted, wanted) if name in present), None), answer)
