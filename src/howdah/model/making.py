"""The functions that learn. Like the methods of `Model`, each documents an operation and hands the work to it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from howdah.documents.corpus import Corpus
from howdah.documents.memory import Column, as_corpus
from howdah.errors import HowdahError
from howdah.model.model import Model, state_of
from howdah.operations import train as training
from howdah.parallel import thread_count
from howdah.settings import AlgorithmName, LettersName, Settings, TokenizerName, WeightingName

if TYPE_CHECKING:
    from howdah.operations.audit.results import Audit
    from howdah.operations.suggest.results import Suggestions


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
    balance: bool = False,
    letters: LettersName = "auto",
    encoder: str | None = None,
    fields: Sequence[str] = (),
    text_column: str | Sequence[str] | None = None,
    unlabelled: Corpus | Column | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
) -> Model:
    """Learns from texts and their labels.

    Args:
        texts: A column of strings, or `howdah.read(path)`, which brings its own labels.
        labels: A label for each text, all of one type. A text whose label is None is skipped.
        algorithm: "bayes", "cbayes", or "auto" for a tuned blend of both.
        weighting: How words are weighed: see docs/internals/mathematics.md.
        alpha: Smoothing. It is tuned unless given.
        ngrams: The longest run of tokens that is a feature.
        tokenizer: "unicode", or "whitespace" for text that is cut already.
        min_df, min_count: Drop the features that are in fewer documents, or that occur fewer times.
        multi_label: Each text has a list of labels.
        refine: Correct the Bayes model with a linear SVM, where that helps.
        balance: Treat the labels as equally common.
        letters: Whether to learn from spelling too: "on", "off", or "auto" for where it helps.
        encoder: A sentence encoder, to learn from meaning too: a name on the Hugging Face hub, or a folder.
        fields: Columns to learn from too, such as "amount" or "zip:category". `texts` is then a file, a DataFrame or
            a list of dicts.
        text_column: That of the text in such a DataFrame or list, if its name is not a usual one.
        unlabelled: More texts of the same kind, to learn word vectors from. Any labels in it are not read.
        threads: By default, all cores.
        memory: Past this, such as "2GB", sums go to disk. By default, half of all.

    >>> model = train(["refund my card", "my parcel is late"], ["billing", "shipping"])
    >>> model.predict(["Where is the parcel?", "zzz"])
    ['shipping', None]
    """
    settings = Settings(
        algorithm,
        weighting,
        alpha,
        ngrams,
        tokenizer,
        min_df,
        min_count,
        multi_label,
        refine,
        balance,
        letters,
        encoder,
        fields,
    )
    pool = None if unlabelled is None else as_corpus(unlabelled, None, text_column)
    return Model(
        training.train(as_corpus(texts, labels, text_column), settings, thread_count(threads), memory, unlabelled=pool)
    )


def suggest(
    texts: Corpus | Column,
    labels: Column | None = None,
    *,
    count: int = 50,
    multi_label: bool = False,
    tokenizer: TokenizerName = "unicode",
    encoder: str | None = None,
    fields: Sequence[str] = (),
    text_column: str | Sequence[str] | None = None,
    threads: int | None = None,
) -> "Suggestions":
    """Chooses the `count` texts that are most worth labelling next. The other parameters are those of `train`.

    Args:
        labels: None for a text that has no label yet. Leave it out where none has.
    """
    from howdah.operations.suggest.suggesting import suggest

    settings = Settings(tokenizer=tokenizer, multi_label=multi_label, encoder=encoder, fields=fields)
    return suggest(as_corpus(texts, labels, text_column), count, settings, thread_count(threads))


def merge(*models: Model, threads: int | None = None) -> Model:
    """One model with the sums of all `models`, as if it had been trained on all their documents."""
    from howdah.operations.revise.merge import merge

    if not models or not all(isinstance(model, Model) for model in models):
        raise HowdahError("Give the models to merge, as in howdah.merge(first, second).")
    return Model(*merge(list(map(state_of, models)), thread_count(threads)))


def audit(
    texts: Corpus | Column,
    labels: Column | None = None,
    *,
    top: int = 20,
    text_column: str | Sequence[str] | None = None,
    threads: int | None = None,
    memory: int | str | None = None,
    **settings: Any,
) -> "Audit":
    """Finds the `top` documents whose labels are most likely wrong. The other parameters are those of `train`."""
    from howdah.operations.audit.auditing import audit

    return audit(as_corpus(texts, labels, text_column), Settings(**settings), top, thread_count(threads), memory)
