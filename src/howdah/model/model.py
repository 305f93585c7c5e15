"""A trained classifier. Each method documents an operation, and hands the work to it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from howdah.arrays import Array
from howdah.core.state import State
from howdah.core.wanted import Wanted, check_rate
from howdah.corpus.writers.tables import Writing
from howdah.documents.batch import Label
from howdah.documents.corpus import Corpus
from howdah.documents.memory import Column, as_corpus
from howdah.errors import HowdahError, quoted
from howdah.operations import inspect, predict, store
from howdah.output import PathLike
from howdah.parallel import thread_count
from howdah.reports import summary
from howdah.settings import Settings

if TYPE_CHECKING:
    from howdah.evaluation.evaluation import Evaluation
    from howdah.operations.explain import Explanation
    from howdah.operations.filter.running import Filtered
    from howdah.operations.revise.changes import Revision


class Model:
    """Made by `howdah.train` or `howdah.load`. It never changes, so threads can share it.

    Wherever a method takes `texts`, that is a column of strings or what `howdah.read` gave. `labels` is a column of the
    same length, and is left out with `howdah.read`. `threads` defaults to all cores. A model with fields also takes
    a DataFrame or a list of dicts as `texts`.
    """

    _revision: "Revision | None" = None

    def __init__(self, state: State, revision: "Revision | None" = None) -> None:
        self._unchecked, self._revision = state, revision

    @property
    def _state(self) -> State:
        if self._unchecked.check_file:
            self._unchecked.check_file()
        return self._unchecked

    @property
    def labels(self) -> list[Label]:
        """In the order of the columns of `predict_proba` and `scores`."""
        return list(self._state.labels)

    @property
    def documents(self) -> int:
        """How many it has learned."""
        return self._state.counts.documents

    @property
    def features(self) -> int:
        """How many words and runs of words it knows."""
        return len(self._state.scorer.words.hashes)

    @property
    def kind(self) -> str:
        """Such as "full", "refined" or "compact". It decides what the model can do besides predicting."""
        return self._state.kind.value

    @property
    def settings(self) -> Settings:
        """The options of `train`, with the algorithm and alpha filled in where tuning chose one of each."""
        return self._state.settings

    @property
    def estimated_accuracy(self) -> float | None:
        """On new text like the training text, by leave-one-out."""
        return self._state.estimates.accuracy

    @property
    def revision(self) -> "Revision | None":
        """What the `update` or `merge` that has just made this model did: `added`, `corrected` and so on."""
        return self._revision

    def predict(
        self,
        texts: Corpus | Column,
        *,
        threshold: float = 0.0,
        precision: float | None = None,
        label: Label | None = None,
        threads: int | None = None,
    ) -> list[Any]:
        """The label of each text, or None where no word is known or the probability is below `threshold`.

        A multi-label model gives a list of labels for each text, the most probable first.

        `precision` chooses the threshold at which that share of the answers, or of those of `label`, should be right.
        """
        state = self._state
        wanted = Wanted.of(state, threshold, label=label, precision=precision)
        return predict.predict_labels(state, texts, wanted, threads)

    def predict_proba(self, texts: Corpus | Column, *, threads: int | None = None) -> Array:
        """A row for each text and a column for each label. An unknown text has the same value in each."""
        return predict.predict_array(self._state, texts, "probabilities", threads)

    def scores(self, texts: Corpus | Column, *, threads: int | None = None) -> Array:
        """The linear scores, of which the largest wins: a row for each text and a column for each label."""
        return predict.predict_array(self._state, texts, "scores", threads)

    def predict_rows(
        self,
        texts: Corpus | Column,
        *,
        top: int | None = None,
        threshold: float = 0.0,
        scores: bool = False,
        label: Label | None = None,
        precision: float | None = None,
        threads: int | None = None,
    ) -> Iterator[dict[str, Any]]:
        """Streams the objects that `howdah predict --json` prints.

        Args:
            top: Also give this many of the most probable labels.
            threshold: Below this probability, the label is None.
            scores: Also give each label's linear score.
            label: Also give this label's probability.
            precision: As for `predict`.
        """
        wanted = Wanted.of(self._state, threshold, top, scores, label, precision)
        return predict.predict_records(self._state, texts, wanted, thread_count(threads))

    def predict_to(
        self,
        texts: Corpus | Column,
        path: PathLike,
        *,
        top: int | None = None,
        threshold: float = 0.0,
        scores: bool = False,
        label: Label | None = None,
        precision: float | None = None,
        keep_columns: bool = False,
        exact_cells: bool = False,
        fill: bool = False,
        threads: int | None = None,
    ) -> int:
        """Writes a row for each text to a file, and returns their number.

        Args:
            path: Its ending sets the format: .csv, .tsv, .jsonl, .parquet or .xlsx.
            top, threshold, scores, label, precision: As for `predict_rows`.
            keep_columns: Also write the input's own columns.
            exact_cells: In CSV and TSV, put no apostrophe before what a spreadsheet would run as a formula.
            fill: Write the input's own table, with its empty label cells filled and any earlier answers refreshed.
                Returns how many cells that is.
        """
        wanted = Wanted.of(self._state, threshold, top, scores, label, precision)
        writing = Writing(keep_columns, exact_cells)
        if fill:
            from howdah.operations.fill import fill_in

            return fill_in(self._state, as_corpus(texts), path, wanted, writing, thread_count(threads))
        return predict.predict_to(self._state, as_corpus(texts), path, wanted, writing, thread_count(threads))

    def evaluate(
        self,
        texts: Corpus | Column,
        labels: Column | None = None,
        *,
        label: Label | None = None,
        threshold: float = 0.0,
        precision: float | None = None,
        fail_under: float | None = None,
        against: "Model | None" = None,
        report: PathLike | None = None,
        threads: int | None = None,
    ) -> "Evaluation":
        """Compares the model's answers with the true labels.

        Args:
            label: Also measure how well this label's probability ranks the documents.
            threshold: Below this probability, the answer is unknown.
            precision: Choose that threshold, as for `predict`.
            fail_under: Raise an error if the accuracy on the texts that the model has not learned is lower; for a
                multi-label model, the micro F1.
            against: An older model, to compare with on the texts that neither has learned.
            report: An HTML page to write.
        """
        from howdah.operations.evaluate import evaluate

        state = self._state
        corpus = as_corpus(texts, labels)
        wanted = Wanted.of(state, threshold, label=label, precision=precision)
        check_rate("--fail-under", fail_under or 0)
        if report is not None:
            corpus.check_output(report)
        old = None if against is None else state_of(against)
        evaluation = evaluate(state, corpus, thread_count(threads), wanted, report is not None, old)
        evaluation = evaluation.finished(corpus)
        if report is not None:
            from howdah.reports.html import write_report

            write_report(state, evaluation, corpus, report)
        evaluation.require(fail_under or 0)
        return evaluation

    def filter(
        self,
        corpus: Corpus,
        path: PathLike,
        *,
        keep: Label | Sequence[Label] | None = None,
        drop: Label | Sequence[Label] | None = None,
        rejects: PathLike | None = None,
        threshold: float | None = None,
        share: float | None = None,
        precision: float | None = None,
        score_column: str | None = None,
        resume: bool = False,
        threads: int | None = None,
    ) -> "Filtered":
        """Writes the documents of `howdah.read` that get a label, as they came.

        Args:
            path: A file, or a folder for several; or "-" for standard output.
            keep: The label, or several.
            drop: In place of `keep`: leave out the documents that it would keep, and keep the others.
            rejects: A second file or folder, for the documents that are not kept.
            threshold: Keep those whose probability of it reaches this.
            share: Keep this share of all, the most probable.
            precision: Keep as many as it can while this share of them should really have the label.
            score_column: Add the probability under this name.
            resume: Do only what an earlier run into the same folder left undone.
        """
        from howdah.operations.filter.choice import Choice
        from howdah.operations.filter.running import filter_files, on_threads

        choice = Choice.of(self._state, keep, drop, threshold, share, precision, score_column)
        run = on_threads(self._state, thread_count(threads))
        return filter_files(self._state, corpus, path, rejects, choice, resume, run)

    def explain(
        self, text: str | Mapping[str, Any], *, label: Label | None = None, against: Label | None = None
    ) -> "Explanation":
        """The words for and against the answer over the runner-up, or for `label` over `against`.

        A model with fields also takes a dict of the text and its fields.
        """
        from howdah.operations.explain import explain
        from howdah.reports.notebook import ShownExplanation

        state = self._state
        if not isinstance(text, str) and not (state.features.fields and isinstance(text, Mapping)):
            raise HowdahError(
                f"explain takes one string{' or dict' * bool(state.features.fields)}, not {quoted(text)}."
            )
        if state.features.fields:
            text = next(as_corpus([text]).batches(state.request(labelled=False, row_ids=False))).texts[0].as_py()
        return ShownExplanation(**vars(explain(state, str(text), label, against)))

    def strongest_words(self, count: int = 10) -> dict[Label, list[str]]:
        """For each label, the `count` words and n-grams that speak for it most."""
        return inspect.strongest_terms(self._state, count)

    def update(
        self, texts: Corpus | Column, labels: Column | None = None, *, repeats: bool = False, threads: int | None = None
    ) -> "Model":
        """A new model that has these documents too. A row that it had under another label is moved.

        Where the input has all of the model's documents, the result is what `train` makes of it.

        Args:
            repeats: Learn every row, even one that the model has already.
        """
        from howdah.operations.revise.update import update

        return Model(*update(self._state, as_corpus(texts, labels), thread_count(threads), repeats))

    def forget(
        self,
        texts: Corpus | Column,
        labels: Column | None = None,
        *,
        unchecked: bool = False,
        threads: int | None = None,
    ) -> "Model":
        """A new model without these documents, which must be given as they were learned.

        Args:
            unchecked: Go on where the model cannot tell whether it has learned them, as one of format 1 cannot.
        """
        from howdah.operations.revise.forget import forget

        return Model(forget(self._state, as_corpus(texts, labels), thread_count(threads), unchecked))

    def tune(self, texts: Corpus | Column, labels: Column | None = None, *, threads: int | None = None) -> "Model":
        """A new model whose blend, probabilities and estimates are fitted to these documents. It learns none of them.

        Those that the model has learned are left out in turn, and the others are scored as they are.
        """
        from howdah.operations.tune import tune

        return Model(tune(self._state, as_corpus(texts, labels), thread_count(threads)))

    def relabel(self, renames: Mapping[Label, Label], *, threads: int | None = None) -> "Model":
        """A new model in which each key of `renames` is called by its value. Labels with one name become one."""
        from howdah.operations.revise.relabel import relabel

        return Model(relabel(self._state, renames, thread_count(threads)))

    def without_refinement(self) -> "Model":
        """The Bayes model that a refined one started from, which can be updated."""
        from howdah.operations.refine import without_refinement

        return Model(without_refinement(self._state, thread_count(None)))

    def compact(self, size: int | str) -> "Model":
        """A copy for deployment whose file takes at most `size`: bytes, or such as "2MB"."""
        from howdah.operations.compact import compact

        return Model(compact(self._state, size))

    def describe(self) -> list[str]:
        """What the model holds, and what to expect of it."""
        return list(summary.describe(self._state))

    def summary(self) -> dict[str, Any]:
        """The object that `howdah train --json` prints."""
        return summary.summarise(self._state)

    def save(self, path: PathLike) -> None:
        """Writes the model whole, or leaves `path` as it was."""
        store.save(self._state, path)

    def to_bytes(self) -> bytes:
        """What `save` writes."""
        return b"".join(store.encode(self._state))

    def __repr__(self) -> str:
        return f"<howdah.Model: {len(self.labels):,} labels, {self.features:,} features, {self.documents:,} documents>"

    def _repr_html_(self) -> str:
        from howdah.reports.notebook import model_html

        return model_html(self._state)

    def __getstate__(self) -> bytes:
        return self.to_bytes()

    def __setstate__(self, content: bytes) -> None:
        self._unchecked = store.decode(content, "in the pickle")


def state_of(model: Model) -> State:
    """What a model holds, for the adapters and the command."""
    if not isinstance(model, Model):
        raise HowdahError(f"Give a model from howdah.train or howdah.load, not {quoted(model)}.")
    return model._state
