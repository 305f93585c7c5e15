"""Testing and predicting on the executors."""

import os
from collections.abc import Callable, Generator, Iterator, Sequence
from itertools import chain
from typing import Any

import pandas as pd
from pyspark.sql import DataFrame, types
from pyspark.sql.pandas.functions import pandas_udf

from howdah.core.answer_columns import answer_columns
from howdah.core.predictions import Predictions
from howdah.core.scoring import answer_batches
from howdah.core.state import State
from howdah.core.wanted import Wanted
from howdah.corpus.read import Files
from howdah.corpus.writers.tables import TABLE_SUFFIXES, Writing, checked_suffix
from howdah.documents.batch import Label
from howdah.documents.corpus import Corpus, Request
from howdah.errors import HowdahError, quoted
from howdah.evaluation.evaluation import Evaluation
from howdah.model.model import Model, state_of
from howdah.operations.evaluate import evaluate as evaluate_part
from howdah.operations.evaluate import no_evaluation
from howdah.operations.filter.choice import Choice
from howdah.operations.filter.running import Filtered, Runner, Work, filter_files
from howdah.operations.filter.shard import Shard
from howdah.operations.predict import write_answers
from howdah.output import PathLike
from howdah.reports.html import write_report
from howdah.spark.folder import output_folder
from howdah.spark.jobs import FileInput, Keyed, as_input, collect, documents_in, documents_of, streamed
from howdah.spark.shipping import ship

LABEL_TYPES = {str: types.StringType(), int: types.LongType(), float: types.DoubleType(), bool: types.BooleanType()}


def evaluate(
    model: Model,
    data: Files | DataFrame,
    *,
    text_column: str = "text",
    label_column: str = "label",
    label: Label | None = None,
    threshold: float = 0.0,
    precision: float | None = None,
    against: Model | None = None,
    report: PathLike | None = None,
    partitions: int | None = None,
) -> Evaluation:
    """Like `Model.evaluate`, with the same result."""
    source = as_input(data, text_column, label_column, partitions)
    wanted = Wanted.of(state_of(model), threshold, label=label, precision=precision)
    shipped = ship(model, source.spark)
    with_examples = report is not None
    old = None if against is None else ship(against, source.spark)
    total = no_evaluation(state_of(model), wanted, with_examples, state_of(against) if against else None)
    if report is not None:
        source.corpus.check_output(report)

    def test(number: int, part: Corpus) -> Iterator[Keyed]:
        yield number, (evaluate_part(shipped(), part, 1, wanted, with_examples, old() if old else None), part.tally)

    request = state_of(model).request(labelled=True, row_ids=with_examples)
    for _, (evaluation, tally) in collect(source.run(test, request)):
        total.merge(evaluation)
        source.corpus.tally += tally
    source.corpus.tally.check_not_all_broken()
    source.corpus.check_spellings(total.labels, request)
    total.finished(source.corpus)
    if report is not None:
        write_report(state_of(model), total, source.corpus, report)
    return total


def predict(
    model: Model,
    frame: DataFrame,
    *,
    text_column: str = "text",
    prediction_column: str = "prediction",
    probability_column: str = "probability",
    threshold: float = 0.0,
    precision: float | None = None,
) -> DataFrame:
    """The DataFrame with two more columns: the label, null for unknown, and its probability."""
    wanted = Wanted.of(state_of(model), threshold, precision=precision)
    one = LABEL_TYPES[type(model.labels[0])]
    kind = types.ArrayType(one) if model.settings.multi_label else one

    def columns(_: State, answers: Predictions) -> tuple[list[Any], list[Any]]:
        found = answer_columns(answers, wanted, nested=True)
        return found.get("labels", found["label"]).objects(), found["probability"].objects()

    schema = types.StructType().add(prediction_column, kind).add(probability_column, "double")
    return with_answers(model, frame, text_column, schema, columns)


def with_answers(
    model: Model,
    frame: DataFrame,
    text_column: str,
    schema: types.StructType,
    columns: Callable[[State, Predictions], tuple[list[Any], ...]],
) -> DataFrame:
    """Only the text and its fields go to Python, so the others may be of any type."""
    for name in set(schema.names) & set(frame.columns):
        raise HowdahError(f"The DataFrame has a column {quoted(name)} already. Choose another name.")
    fields = state_of(model).features.fields
    shipped = ship(model, frame.sparkSession)
    text = documents_in(frame, text_column, fields)

    def answer(texts: pd.Series) -> pd.DataFrame:
        batches = documents_of(texts, None, fields).batches(Request(labelled=False, fields=fields))
        parts = [columns(shipped(), own) for _, own in answer_batches(shipped(), batches, 1)]
        values = ([value for part in parts for value in part[place]] for place in range(len(schema)))
        return pd.DataFrame(
            {name: pd.Series(own, dtype=object) for name, own in zip(schema.names, values, strict=True)}
        )

    answers = pandas_udf(answer, schema)(text)  # type: ignore[call-overload]
    return frame.withColumns({name: answers[name] for name in schema.names})


def predict_to(
    model: Model,
    corpus: Files,
    path: PathLike,
    *,
    top: int | None = None,
    threshold: float = 0.0,
    scores: bool = False,
    label: Label | None = None,
    precision: float | None = None,
    keep_columns: bool = False,
    exact_cells: bool = False,
    partitions: int | None = None,
) -> int:
    """Like `Model.predict_to`, but `path` becomes a folder of parts, which in order of name hold the rows in order."""
    wanted = Wanted.of(state_of(model), threshold, top, scores, label, precision)
    source = FileInput(corpus, partitions)
    suffix = checked_suffix(os.fspath(path).partition("?")[0], TABLE_SUFFIXES)
    shipped = ship(model, source.spark)
    request = state_of(model).request(labelled=False, row_ids=True, other_columns=keep_columns)
    with output_folder(os.fspath(path), suffix, corpus) as folder:

        def write(number: int, part: Corpus) -> Iterator[Keyed]:
            batches = part.batches(request)
            first = next(batches, None)
            if first is not None:
                with folder.part(number, Writing(keep_columns, exact_cells)) as writer:
                    write_answers(shipped(), chain([first], batches), writer, suffix, wanted, 1)
                part.tally += writer.tally
            yield number, part.tally

        for _, tally in collect(source.run(write, request)):
            corpus.tally += tally
        corpus.tally.check_not_all_broken()
    return corpus.tally.documents


def filter(
    model: Model,
    corpus: Files,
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
    partitions: int | None = None,
) -> Filtered:
    """Like `Model.filter`, with the same files. Each is one executor's work."""
    choice = Choice.of(state_of(model), keep, drop, threshold, share, precision, score_column)
    source = FileInput(corpus, partitions)
    if "-" in (os.fspath(path), os.fspath(rejects or "")) or not corpus.rereadable:
        raise HowdahError("The executors cannot use a pipe. With --spark, give files and -o PATH.")
    shipped = ship(model, source.spark)

    def run(work: Work, shards: list[Shard]) -> Generator[Any, None, None]:
        def task(number: int, own: list[Shard]) -> Iterator[Keyed]:
            return ((shard.number, work(shipped(), shard, 1)) for shard in own)

        groups = [shards[first :: source.partitions] for first in range(min(source.partitions, len(shards)))]
        yield from (result for _, result in (streamed(source.run_each(groups, task), len(groups)) if groups else ()))

    return filter_files(state_of(model), corpus, path, rejects, choice, resume, Runner(run, has_other_accounts=True))
