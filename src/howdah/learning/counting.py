"""One pass over a corpus, which adds up its sums on all threads."""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, starts_of
from howdah.corpus.batch import Batch, Label
from howdah.corpus.memory import mixed_labels
from howdah.errors import HowdahError, quoted
from howdah.kernels.count import Table
from howdah.kernels.tokenize import Bag, Texts, Vocabulary
from howdah.learning.arithmetic import overflow
from howdah.learning.counts import ANY_LABEL, Counts
from howdah.learning.sample import Sample, Sampler
from howdah.learning.weightings import WEIGHTINGS
from howdah.limits import MAX_LABELS
from howdah.parallel import map_in_threads
from howdah.settings import Settings


class LabelCodes:
    """Numbers the labels as they arrive."""

    def __init__(self, known: Sequence[Label] = ()) -> None:
        self.codes = {label: code for code, label in enumerate(known)}

    def encode(self, labels: pa.Array) -> tuple[Array, Array]:
        """Where each document's labels start, and their numbers."""
        starts = np.arange(len(labels) + 1)
        if pa.types.is_list(labels.type):
            starts, labels = starts_of(labels.value_lengths().to_numpy()), labels.flatten()
        encoded = labels.dictionary_encode()
        codes = np.array([self._code(label) for label in encoded.dictionary.to_pylist()], np.uint32)
        return starts, codes[encoded.indices.to_numpy()]

    def _code(self, label: Label) -> int:
        if not isinstance(label, Label):
            raise HowdahError(f"Labels must be strings, numbers or booleans, not {quoted(label)}.")
        first = next(iter(self.codes), label)
        if type(label) is not type(first):
            raise mixed_labels([first, label])
        code = self.codes.setdefault(label, len(self.codes))
        if code == MAX_LABELS:
            raise HowdahError(f"There are more than {MAX_LABELS:,} labels. Check --label-column.")
        return code


def count(
    batches: Iterable[Batch], settings: Settings, threads: int, idf: Vocabulary | None = None
) -> tuple[Counts, Sample]:
    weighting = WEIGHTINGS[settings.weighting]
    table, total = Table(weighting.unit, threads), Table(weighting.unit, threads) if settings.multi_label else None
    labels, sampler = LabelCodes(), Sampler()

    def add(item: tuple[Batch, Array, Array]) -> tuple[Array, Array]:
        batch, starts, codes = item
        bag, texts = Bag(settings.tokenizer, settings.ngrams, *weighting.document, idf), Texts.from_arrow(batch.texts)
        weights = np.ones(len(batch)) if batch.weights is None else batch.weights.to_numpy()
        sampler.offer(batch.texts, *table.add(bag, texts, starts, codes, weights), starts, codes, weights)
        if total:
            total.add(bag, texts, np.arange(len(batch) + 1), np.zeros(len(batch), np.uint32), weights)
        copies = np.ceil(weights)
        return copies, np.bincount(codes, np.repeat(copies, np.diff(starts))).astype(np.int64)

    documents, label_documents = 0, np.zeros(0, np.int64)
    try:
        for copies, by_label in map_in_threads(
            add, ((batch, *labels.encode(batch.labels)) for batch in batches), threads
        ):
            documents += int(copies.sum())
            label_documents = np.pad(label_documents, (0, len(labels.codes) - len(label_documents)))
            label_documents[: len(by_label)] += by_label
    except OverflowError:
        raise overflow() from None

    names, in_threads = sorted(labels.codes), partial(map_in_threads, threads=threads)
    old_codes = np.array([labels.codes[name] for name in names], np.int64)
    new_codes = np.argsort(old_codes).astype(np.uint32)
    once = None
    if total:
        once = Counts(
            (ANY_LABEL,), np.array([documents]), **total.drain(np.zeros(1, np.uint32), in_threads), total=None
        )
    counts = Counts(tuple(names), label_documents[old_codes], **table.drain(new_codes, in_threads), total=once)
    return counts, sampler.sample().relabelled(new_codes)
