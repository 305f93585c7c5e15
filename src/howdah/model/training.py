"""`howdah.train`: count, tune, weigh, and wrap the result as a model."""

from collections.abc import Callable, Iterable
from contextlib import nullcontext, suppress

from howdah.corpus.batch import Batch, ColumnNames, Corpus, Request
from howdah.corpus.labels import as_text
from howdah.corpus.memory import Column, as_corpus
from howdah.corpus.spool import rereadable
from howdah.errors import HowdahError, quoted
from howdah.kernels.tokenize import Vocabulary
from howdah.learning.count.counting import count
from howdah.learning.count.counts import Counts
from howdah.learning.count.sample import Sample
from howdah.learning.count.spilling import memory_bound
from howdah.learning.tune.tuning import tune
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.model.model import Model
from howdah.parallel import thread_count
from howdah.settings import AlgorithmName, Settings, TokenizerName, WeightingName

CountPass = Callable[[Vocabulary | None], tuple[Counts, Sample]]


def train(
    texts: Corpus | Column,
    labels: Column | None = None,
    *,
    algorithm: AlgorithmName = "auto",
    weighting: WeightingName = "log-tfidf",
    alpha: float | None = None,
    ngrams: int = 2,
    tokenizer: TokenizerName = "unicode",
    min_df: int = 1,
    min_count: int = 1,
    multi_label: bool = False,
    refine: bool = False,
    threads: int | None = None,
    memory: int | str | None = None,
) -> Model:
    """Learns from texts and their labels, or from `howdah.read(path)`.

    >>> model = train(["refund my card", "my parcel is late"], ["billing", "shipping"])
    >>> model.predict(["Where is the parcel?", "zzz"])
    ['shipping', None]
    """
    settings = Settings(algorithm, weighting, alpha, ngrams, tokenizer, min_df, min_count, multi_label)
    corpus, threads, bound = as_corpus(texts, labels), thread_count(threads), memory_bound(memory)
    request = Request(threads=threads, row_ids=False, multi_label=settings.multi_label)

    def counter(batches: Callable[[], Iterable[Batch]], threads: int) -> CountPass:
        return lambda idf: count(batches(), settings, threads, idf, bound)

    def recount(batches: Callable[[], Iterable[Batch]]) -> WeightedTable | None:
        with suppress(HowdahError):  # such as that one label is left
            return _table(counter(batches, 1), settings, corpus, 1)[0]
        return None

    with rereadable(corpus) if refine or WEIGHTINGS[weighting].passes > 1 else nullcontext(corpus) as corpus:
        model = learn(counter(lambda: corpus.batches(request), threads), settings, corpus, threads)
        if not refine:
            return model
        from howdah.learning.refine.shuffling import shuffled
        from howdah.model import refining

        with shuffled(corpus.batches(request), tokenizer) as documents:
            return refining.refine(model, documents, recount, threads)


def learn(count_pass: CountPass, settings: Settings, corpus: Corpus, threads: int) -> Model:
    """All of training but the counting itself, which `count_pass` does on threads or on a cluster."""
    table, sample = _table(count_pass, settings, corpus, threads)
    return Model.of(table, *tune(sample, table, settings), ColumnNames.agreed(corpus.tally.columns))


def _table(count_pass: CountPass, settings: Settings, corpus: Corpus, threads: int) -> tuple[WeightedTable, Sample]:
    weighting = WEIGHTINGS[settings.weighting]
    counts, sample = count_pass(None)
    _check_trainable(counts, settings, corpus)
    if weighting.passes > 1:
        counts, sample = count_pass(WeightedTable(counts, weighting, threads).document_vocabulary)
    return WeightedTable(counts, weighting, threads), sample


def _check_trainable(counts: Counts, settings: Settings, corpus: Corpus) -> None:
    if not counts.labels:
        raise corpus.no_documents()
    if len(counts.labels) == 1:
        raise HowdahError(
            f"There is only one label, {quoted(counts.labels[0])}, in {corpus.name}. "
            "A classifier needs documents of at least two labels."
        )
    if settings.multi_label and list(map(as_text, counts.labels)) in (["0", "1"], ["false", "true"]):
        raise HowdahError("The labels are rows of 0 and 1. Give each document the list of its labels' names.")
    if not len(counts.hashes):
        cure = "Lower --min-df or --min-count." if settings.prunes else "Check --text-column."
        raise HowdahError(f"There are no words to learn from in {corpus.name}. {cure}")
