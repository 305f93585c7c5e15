"""Runs a function on the batches of each partition, whether they come from files or from a DataFrame."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa
from pyspark import TaskContext
from pyspark.sql import DataFrame, functions, types

import howdah
from howdah.corpus.dispatch import Reader
from howdah.corpus.layout.spelling import commonest_spellings
from howdah.corpus.read import Files
from howdah.documents.batch import Batch
from howdah.documents.corpus import Corpus, Request, Stream
from howdah.documents.memory import Columns
from howdah.documents.records import lacks_field
from howdah.documents.tally import BROKEN, Tally
from howdah.documents.usual_names import simplified
from howdah.errors import HowdahError, listed, quoted
from howdah.fields import MAIL_FIELDS, Fields
from howdah.spark.planning import Piece, plan
from howdah.spark.session import cores_of, for_the_driver, is_connect, one_message, running_session

Keyed = tuple[int, Any]
# It is given the partition's number and its documents, which it reads once.
Work = Callable[[int, Corpus], Iterable[Keyed]]

PARTITION_BYTES = 128 << 20
# A value travels in slices, each a row: Spark Connect cannot send a row of over 128 MB.
SLICE_BYTES = 16 << 20
SCHEMA = "key long, value long, place long, slices long, content binary"


def packed(function: Callable[[Iterator[pa.RecordBatch]], Iterable[Keyed]]) -> Callable[..., Iterator[pa.RecordBatch]]:
    """A function for `mapInArrow` that sends its results as pickles, and its errors as messages."""
    version, slice_bytes = howdah.__version__, SLICE_BYTES

    def run(batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        try:
            if howdah.__version__ != version:
                raise HowdahError(f"The driver has Howdah {version}, and an executor {howdah.__version__}.")
            for number, (key, value) in enumerate(function(batches), _partition() << 32):
                content = pickle.dumps(value, 5)
                starts = range(0, len(content), slice_bytes)
                for place, start in enumerate(starts):
                    row = {"key": key, "value": number, "place": place, "slices": len(starts)}
                    yield pa.RecordBatch.from_pylist([row | {"content": content[start : start + slice_bytes]}])
        except HowdahError as error:
            raise for_the_driver(error) from None

    return run


def unpacked(batches: Iterable[pa.RecordBatch]) -> Iterator[Keyed]:
    return _values(row.values() for batch in batches for row in batch.to_pylist())


def _values(rows: Iterable[Iterable[Any]]) -> Iterator[Keyed]:
    """A shuffle may have put the slices in any order."""
    waiting: dict[int, dict[int, bytes]] = defaultdict(dict)
    for key, value, place, slices, content in rows:
        waiting[value][place] = content
        if len(waiting[value]) == slices:
            yield key, pickle.loads(b"".join(own for _, own in sorted(waiting.pop(value).items())))


def streamed(results: DataFrame, pieces: int) -> Iterator[Keyed]:
    """In pieces, so that the driver's JVM never holds them all. The shuffle lets all tasks run at once first."""
    with one_message():
        if pieces == 1:
            yield from _values(results.collect())
            return
        cut = results.repartition(pieces, "key")
        # A DataFrame's own iterator keeps every piece in the JVM until the last has come. Connect has no other.
        yield from _values((cut if is_connect(results.sparkSession) else cut.rdd).toLocalIterator())


def collect(results: DataFrame, pieces: int = 1) -> list[Keyed]:
    return sorted(streamed(results, pieces), key=lambda pair: pair[0])


def _partition() -> int:
    context = TaskContext.get()
    return context.partitionId() if context else 0


TEXT_IN_STRUCT = "the text itself"


class FrameInput:
    def __init__(self, frame: DataFrame, text_column: str, label_column: str) -> None:
        self.spark = frame.sparkSession
        self.corpus = Columns([], [])
        self.corpus.name = "the DataFrame"
        self.size = None
        self.frame = frame
        self.text_column = text_column
        self.label = column_of(frame, label_column)
        column_of(frame, text_column)

    def run(self, work: Work, request: Request) -> DataFrame:
        self.corpus.tally = Tally()
        frame = self.frame.select(documents_in(self.frame, self.text_column, request.fields), self.label)
        frame = frame.toDF("documents", "labels")  # mapInArrow parses the names
        return frame.mapInArrow(packed(lambda batches: work(_partition(), _Rows(batches))), SCHEMA)


class _Rows(Corpus):
    """One partition of a DataFrame."""

    rereadable = False

    def __init__(self, rows: Iterator[pa.RecordBatch]) -> None:
        self.rows = rows

    def stream(self, request: Request) -> Stream:
        for texts, labels in (batch.columns for batch in self.rows):
            # The struct's name for the text is nothing for a model to remember.
            yield from (x for x in documents_of(texts, labels, request.fields).stream(request) if isinstance(x, Batch))


def documents_in(frame: DataFrame, text_column: str, fields: Fields) -> Any:
    """The column of the texts, or a struct of that and the fields."""
    if not fields or fields == MAIL_FIELDS:
        return column_of(frame, text_column)
    parts = [column_of(frame, text_column).alias(TEXT_IN_STRUCT)]
    for field in fields:
        names = [name for name in frame.columns if simplified(name) == simplified(field.name)]
        if not names:
            raise HowdahError(lacks_field(field.name, frame.columns))
        column = column_of(frame, names[0])
        kind = frame.schema[names[0]].dataType
        # pandas would round long whole numbers, and times must be those of the session's zone.
        is_kept = isinstance(kind, types.FractionalType | types.ArrayType)
        parts.append((column if is_kept else column.cast("string")).alias(field.name))
    return functions.struct(*parts)


def documents_of(documents: Any, labels: Any, fields: Fields) -> Columns:
    """From what `documents_in` selects, in Arrow or in pandas."""
    if not fields or fields == MAIL_FIELDS:
        return Columns(documents, labels)
    table = pa.Table.from_struct_array(documents) if isinstance(documents, pa.Array) else documents
    return Columns(table, labels, text_column=TEXT_IN_STRUCT)


def column_of(frame: DataFrame, name: str) -> Any:
    matches = [column for column in frame.columns if column.casefold() == name.casefold()]
    if not matches:
        raise HowdahError(f"The DataFrame has no column {quoted(name)}. Its columns are {listed(frame.columns)}.")
    return frame["`" + (name if name in matches else matches[0]).replace("`", "``") + "`"]


class FileInput:
    def __init__(self, corpus: Files, partitions: int | None) -> None:
        if (spark := running_session()) is None:
            raise HowdahError("There is no Spark session. Start one, as with howdah.spark.session(master).")
        if partitions is not None and partitions < 1:
            raise HowdahError(f"--partitions must be at least 1, not {partitions}.")
        size = sum(file.size or 0 for file in corpus.files)
        self.spark, self.corpus, self.size = spark, corpus, size
        self.partitions = partitions or max(cores_of(spark), size // PARTITION_BYTES + 1)

    def run(self, work: Work, request: Request) -> DataFrame:
        corpus = self.corpus
        reader = Reader(corpus.options, request, corpus.name, corpus.files)
        groups, corpus.tally = plan(corpus, reader, self.partitions)
        if request.labelled and corpus.options.similar_labels == "merge":
            reader = reader.again(known_labels=(*request.known_labels, *self._commonest_spellings(reader, groups)))
        if request.row_ids and any(piece.span for group in groups for piece in group):
            groups = self._with_first_rows(reader, groups)
        return self.run_each(groups, lambda number, pieces: work(number, Pieces(reader, pieces)))

    def run_each(self, groups: list[list[Any]], task: Callable[[int, list[Any]], Iterable[Keyed]]) -> DataFrame:
        pickled = list(map(pickle.dumps, groups))  # so that a task unpacks only its own

        def run(batches: Iterator[pa.RecordBatch]) -> Iterator[Keyed]:
            for number in (number for batch in batches for number in batch["id"].to_pylist()):
                yield from task(number, pickle.loads(pickled[number]))

        return self.spark.range(0, len(groups), 1, len(groups)).mapInArrow(packed(run), SCHEMA)

    def _commonest_spellings(self, reader: Reader, groups: list[list[Piece]]) -> list[str]:
        known = reader.request.known_labels
        reader = reader.again(similar_labels="keep")

        def spellings(number: int, pieces: list[Piece]) -> Iterator[Keyed]:
            yield (
                number,
                Counter(
                    label
                    for batch in Pieces(reader, pieces).batches(reader.request)
                    for label in batch.each_label.to_pylist()
                ),
            )

        return commonest_spellings(
            sum((part for _, part in collect(self.run_each(groups, spellings))), Counter()), known
        )

    def _with_first_rows(self, reader: Reader, groups: list[list[Piece]]) -> list[list[Piece]]:
        """Counts the rows of each span, so that they get the same numbers as without Spark."""
        reader = reader.again(row_ids=False)

        def count(number: int, pieces: list[Piece]) -> Iterator[Keyed]:
            parts = (Pieces(reader, [piece] if piece.span else []) for piece in pieces)
            yield number, [sum(map(len, part.batches(reader.request))) + part.tally.skipped[BROKEN] for part in parts]

        sizes = (size for _, own in collect(self.run_each(groups, count)) for size in own)
        row = 0
        for group in groups:
            for place, piece in enumerate(group):
                row = row if piece.span and piece.span.start else 0
                group[place], row = replace(piece, first_row=row), row + next(sizes)
        return groups


class Pieces(Corpus):
    """One partition of some files. Its reader has the request already."""

    def __init__(self, reader: Reader, pieces: list[Piece]) -> None:
        self.reader, self.pieces = reader, pieces

    def stream(self, request: Request) -> Stream:
        # A second model may read other columns.
        reader = self.reader.again(remembered=request.remembered, fields=request.fields)
        for piece in self.pieces:
            if piece.are_documents:
                yield from reader.documents(piece.files)
                continue
            try:
                yield from reader.file(piece.files[0], piece.among, piece.span, piece.first_row)
            except HowdahError:
                # A span does not know its line numbers. From its start, the file fails as it does without Spark.
                for _ in reader.again().file(piece.files[0], piece.among) if piece.span else ():
                    pass
                raise


def as_input(
    data: Files | DataFrame, text_column: str, label_column: str, partitions: int | None
) -> FileInput | FrameInput:
    if isinstance(data, Files):
        return FileInput(data, partitions)
    if not hasattr(data, "mapInArrow"):  # before Spark 4, that of Spark Connect is another class
        raise HowdahError(f"Give a Spark DataFrame or howdah.read(path), not a {type(data).__name__}.")
    return FrameInput(data if partitions is None else data.repartition(partitions), text_column, label_column)
