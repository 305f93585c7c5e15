"""One pass over a corpus, which adds up its sums on all threads."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pyarrow as pa

from howdah.arrays import Array
from howdah.corpus.batch import Batch, Label
from howdah.corpus.memory import mixed_labels
from howdah.errors import HowdahError, quoted
from howdah.kernels.count import Table
from howdah.kernels.tokenize import Bag, Texts, Vocabulary
from howdah.learning.arithmetic import overflow
from howdah.learning.counts import Counts
from howdah.learning.sample import Sample, Sampler
from howdah.learning.weightings import WEIGHTINGS
from howdah.limits import MAX_LABELS
from howdah.parallel import map_in_threads
from howdah.settings import Settings


class LabelCodes:
    """Numbers the labels as they arrive."""

    def __init__(self) -> None:
        self.codes: dict[Label, int] = {}

    def encode(self, labels: pa.Array) -> Array:
        encoded = labels.dictionary_encode()
        codes = np.array([self._code(label) for label in encoded.dictionary.to_pylist()], np.uint32)
        positions: Array = encoded.indices.to_numpy()
        return codes[positions]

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
    table, labels, sampler = Table(weighting.unit, threads), LabelCodes(), Sampler()

    def add(item: tuple[Batch, Array]) -> Array:
        batch, codes = item
        bag = Bag(settings.tokenizer, settings.ngrams, *weighting.document, idf)
        sampler.offer(batch.texts, *table.add(bag, Texts.from_arrow(batch.texts), codes), codes)
        return codes

    documents = np.zeros(0, np.int64)
    try:
        for codes in map_in_threads(add, ((batch, labels.encode(batch.labels)) for batch in batches), threads):
            documents = np.pad(documents, (0, len(labels.codes) - len(documents)))
            np.add.at(documents, codes, 1)
    except OverflowError:
        raise overflow() from None

    names = sorted(labels.codes)
    old_codes = np.array([labels.codes[name] for name in names], np.int64)
    new_codes = np.argsort(old_codes).astype(np.uint32)
    arrays = table.drain(new_codes, partial(map_in_threads, threads=threads))
    return Counts(tuple(names), documents[old_codes], **arrays), sampler.sample().relabelled(new_codes)
