"""Why a model gave an answer: the margin over the runner-up, word by word."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import regex

from howdah.arrays import Array, starts_of
from howdah.core.scoring import answer, prepared
from howdah.core.state import State
from howdah.documents.batch import Label
from howdah.documents.with_fields import MARK, named_cells, text_of
from howdah.errors import HowdahError, listed, quoted
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.phrases import phrase_spans, phrases_of


@dataclass(frozen=True)
class Explanation:
    """`constant` and the weights of `words` add up to `margin`. A positive weight speaks for `label`."""

    text: str
    label: Label | None = None
    runner_up: Label | None = None  # None in a multi-label model, where a label stands against the rest
    probability: float | None = None
    margin: float = 0.0  # the label's score less the runner-up's
    constant: float = 0.0
    words: tuple[tuple[str, float], ...] = ()  # n-grams too, from most for to most against
    # Set where the probability is held down because the model knows so little of the text: the share that it knows.
    unfamiliar: float | None = None
    spans: tuple[tuple[int, int, float], ...] = field(
        default=(), repr=False
    )  # where each token stands in the text, with its share of the weights
    fields: tuple[tuple[str, str, float], ...] = ()  # each one's name, cell and weight. They are among `words` too.

    def pieces(self) -> Iterator[tuple[str, float]]:
        """The whole text in order, each piece with its weight on a scale from -1 to 1."""
        largest = max((abs(weight) for _, _, weight in self.spans), default=0) or 1
        at = 0
        for start, end, weight in self.spans:
            yield self.text[at:start], 0
            yield self.text[max(start, at) : end], weight / largest
            at = end
        yield self.text[at:], 0

    def summary(self) -> dict[str, Any]:
        """The object that `howdah explain --json` prints."""
        words = [{"term": term, "weight": weight} for term, weight in self.words]
        fields = [{"field": name, "value": cell, "weight": weight} for name, cell, weight in self.fields]
        plain = {name: value for name, value in vars(self).items() if name not in ("text", "spans")}
        return plain | {"words": words, "fields": fields}


def explain(state: State, text: str, label: Label | None, against: Label | None) -> Explanation:
    """`text` may have fields."""
    for name in {label, against} - {None, *state.labels}:
        raise HowdahError(f"The model has no label {quoted(name)}. Its labels are {listed(state.labels)}.")
    if label is not None and label == against:
        raise HowdahError(f"`label` and `against` are both {quoted(label)}. Name two different labels.")
    answers = answer(state, texts := Texts.from_strings([text]))
    if state.features.analyzer:
        (text,) = (texts := prepared(state, texts)).strings()
    cells = named_cells(text, state.features.fields)
    text = text_of(text) if cells else text
    if not answers.known[0]:
        return Explanation(text)
    ranking = answers.ranking(2)[0]
    rival = None if against is None else state.labels.index(against)
    first = ranking[int(ranking[0] == rival)] if label is None else state.labels.index(label)
    second = ranking[int(ranking[0] == first)] if rival is None else rival
    sides = {first: 1} if state.settings.multi_label and against is None else {first: 1, second: -1}
    (tokens,) = state.features.bag().words(texts)
    weights = state.scoring.explain(texts, sides)
    fields = [(name, cell, weights.pop(f"{MARK}{place}", 0.0)) for place, (name, cell) in enumerate(cells.items())]
    weights |= {f"{name} = {cell}": weight for name, cell, weight in fields if cell}
    spans = phrase_spans(len(tokens), state.features)
    phrases = phrases_of(texts, state.features)
    occurrences = Counter(phrases)
    shares = np.zeros(len(tokens))
    for phrase, span in zip(phrases, spans, strict=True):
        shares[span] += weights.get(phrase, 0) / occurrences[phrase] / (span.stop - span.start)
    return Explanation(
        text,
        state.labels[first],
        state.labels[second] if len(sides) > 1 else None,
        float(answers.probabilities[0, first]),
        float(sum(sign * answers.scores[0, side] for side, sign in sides.items())),
        float(sum(sign * state.scorer.words.biases[side] for side, sign in sides.items())),
        tuple(sorted(weights.items(), key=lambda pair: -pair[1])),
        float(answers.overlap.familiarity[0]) if state.tuning.calibration.ceilings(answers.overlap)[0] < 1 else None,
        tuple(zip(*_places(text, tokens, state.features), shares.tolist(), strict=True)),
        tuple(fields),
    )


def _places(text: str, tokens: list[str], features: Features) -> tuple[list[int], list[int]]:
    """Where each token starts and ends. Folding changes lengths, so each grapheme is folded to see what it gives."""

    def sizes(strings: list[str]) -> Array:
        return starts_of(np.array([len(unicodedata.normalize("NFD", string)) for string in strings]))

    graphemes = regex.findall(r"\s|\X", text)
    folded = sizes(["".join(parts) for parts in features.bag().words(Texts.from_strings(graphemes))])
    original = starts_of(np.array(list(map(len, graphemes))))
    edges = sizes(tokens)
    starts = original.take(np.searchsorted(folded, edges[:-1], "right") - 1, mode="clip")
    return starts.tolist(), original.take(np.searchsorted(folded, edges[1:]), mode="clip").tolist()
