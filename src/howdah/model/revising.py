"""Update, forget and merge: arithmetic on the sums, whose cost follows the change and the model."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations

import pyarrow as pa

from howdah.corpus.batch import Batch, ColumnNames, Corpus, Label
from howdah.corpus.labels import as_text, similar_pair
from howdah.errors import HowdahError, listed, quoted
from howdah.learning.count import arithmetic
from howdah.learning.count.counting import count
from howdah.learning.count.counts import Counts
from howdah.learning.count.sample import Sample
from howdah.learning.tune.combining import carried_over, merged
from howdah.learning.tune.retuning import retune
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.model.model import Model
from howdah.parallel import thread_count
from howdah.settings import flag

COUNTING_SETTINGS = ("weighting", "ngrams", "tokenizer", "multi_label")


def update(model: Model, corpus: Corpus, threads: int) -> Model:
    change, sample = _count(model, corpus, threads)
    table = _table(model, arithmetic.add([model.counts, change]), threads)
    if tuned := retune(sample, change, model.table(), table, model.settings, model.recipe):
        return Model.of(table, *tuned, model.columns)
    recipe = carried_over(model.recipe, model.counts.labels, table.counts.labels)
    return Model.of(table, model.settings, recipe, model.columns)


def forget(model: Model, corpus: Corpus, threads: int) -> Model:
    counts = arithmetic.subtract(model.counts, _count(model, corpus, threads)[0])
    if len(counts.labels) < 2 or not len(counts.hashes):
        raise HowdahError("That would leave fewer than two labels, or no words. Delete the model instead.")
    recipe = carried_over(model.recipe, model.counts.labels, counts.labels)
    return Model.of(_table(model, counts, threads), model.settings, recipe, model.columns)


def merge(*models: Model, threads: int | None = None) -> Model:
    """One model with the sums of all, as if it had been trained on all their documents."""
    if not models or not all(isinstance(model, Model) for model in models):
        raise HowdahError("Give the models to merge, as in howdah.merge(first, second).")
    for model in models:
        _check_has_sums(model)
    for name in COUNTING_SETTINGS:
        first, *others = dict.fromkeys(getattr(model.settings, name) for model in models)
        if others:
            raise HowdahError(
                f"The models count differently: {flag(name)} is {first} in one and {others[0]} in another."
            )
    counts = arithmetic.add([model.counts for model in models])
    for one, other in combinations({model.counts.labels for model in models}, 2):
        if pair := similar_pair(one, other):
            raise HowdahError(
                f"The models spell a label in two ways, {listed(sorted(pair, key=str))}. Train one of them again."
            )
    settings, recipe = merged([(model.settings, model.recipe, model.counts) for model in models], counts.labels)
    columns = ColumnNames.agreed(model.columns for model in models)
    return Model.of(_table(models[0], counts, thread_count(threads)), settings, recipe, columns)


def _check_has_sums(model: Model) -> None:
    if model.unrefined is not None:
        raise HowdahError(
            "This model is refined, and its correction would go stale. Give --drop-refinement (in Python, "
            "model.without_refinement()), or train again on all documents."
        )
    reasons = {
        "is compact, and keeps no sums": model.is_compact,
        "came from Mahout, which keeps no counts": model.is_imported,
        "was pruned by --min-df or --min-count, which discards sums": model.settings.prunes,
        "has the twcnb weighting, whose sums depend on the whole corpus": WEIGHTINGS[model.settings.weighting].passes
        > 1,
    }
    for reason in filter(reasons.get, reasons):
        raise HowdahError(f"This model {reason}, so it cannot update, forget or merge. Train again on all documents.")
    model.counts.check()


def _table(model: Model, counts: Counts, threads: int) -> WeightedTable:
    return WeightedTable(counts, WEIGHTINGS[model.settings.weighting], threads)


def _count(model: Model, corpus: Corpus, threads: int) -> tuple[Counts, Sample]:
    _check_has_sums(model)
    batches = corpus.batches(model.test_request(threads))
    if corpus.labels_are_text and not isinstance(model.labels[0], str):
        batches = _typed(batches, model.labels)
    counts, sample = count(batches, model.settings, threads)
    if not counts.labels:
        raise corpus.no_documents()
    return counts.pruned(1, 1), sample


def _typed(batches: Iterator[Batch], known: list[Label]) -> Iterator[Batch]:
    """Gives the labels from a file the type of the model's."""
    kind = type(known[0])

    def typed(text: str) -> Label:
        with suppress(ValueError):
            if as_text(label := text == "true" if kind is bool else kind(text)) == text:
                return label
        raise HowdahError(
            f"The model's labels are like {known[0]!r}, and {quoted(text)} is not. Write it that way, or train again."
        )

    for batch in batches:
        yield batch.with_each_label(pa.array(list(map(typed, batch.each_label.to_pylist()))))
