"""Columns that are already in Python: lists, iterators, NumPy, Arrow, pandas and Polars."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from howdah import arrow
from howdah.arrays import cut_runs, starts_of
from howdah.documents.batch import BATCH_BYTES, BATCH_ROWS, Batch, text_table
from howdah.documents.corpus import Corpus, Request, Stream
from howdah.documents.labels import mixed_labels, several_labels
from howdah.documents.records import documents_of, is_frame, remembering
from howdah.documents.tally import to_remember
from howdah.documents.with_fields import without_marks
from howdah.errors import HowdahError, listed, quoted
from howdah.limits import MAX_WEIGHT
from howdah.parallel import in_groups

Column = Iterable[Any]
_LISTS = (list, tuple, set, frozenset, np.ndarray)


def as_corpus(
    texts: Corpus | Column, labels: Column | None = None, text_column: str | Sequence[str] | None = None
) -> Corpus:
    if not isinstance(texts, Corpus):
        return Columns(texts, labels, text_column=text_column)
    if text_column is not None:
        raise HowdahError("A file's text_column goes to howdah.read.")
    if labels is not None:
        raise HowdahError("A corpus from howdah.read() brings its own labels. Leave out `labels`.")
    return texts


class Columns(Corpus):
    def __init__(
        self, texts: Column, labels: Column | None, weights: Any = None, text_column: str | Sequence[str] | None = None
    ) -> None:
        """For a model with fields, `texts` may be a DataFrame or dicts."""
        self.texts = texts if is_frame(texts) else _as_column(texts, "texts")
        self.chosen = None if text_column is None else remembering(text_column)
        self.labels = None if labels is None else _as_column(labels, "labels")
        self.weights = None if weights is None else np.asarray(weights, np.float64)
        if self.weights is not None and (
            self.weights.ndim != 1 or not ((self.weights >= 0) & (self.weights <= MAX_WEIGHT)).all()
        ):
            raise HowdahError(f"sample_weight must be a number from 0 to {MAX_WEIGHT:,} for each text.")
        self.rereadable = not isinstance(texts, Iterator) and not isinstance(labels, Iterator)

    def stream(self, request: Request) -> Stream:
        done = 0
        has_labels = request.needs_labels or (request.labelled and self.labels is not None)
        if self.chosen:
            yield to_remember(self.chosen)
        documents = self._documents(request)
        for batch in self._labelled(documents, request.multi_label) if has_labels else map(Batch, documents):
            rows = np.arange(done, done := done + len(batch))
            others = text_table(batch.texts) if request.other_columns else None
            batch = Batch(batch.texts, batch.labels, arrow.array(rows) if request.row_ids else None, others)
            if self.weights is not None and done <= len(self.weights):
                batch = replace(batch, weights=arrow.array(self.weights[rows])).filter(
                    arrow.array(self.weights[rows] > 0)
                )
            yield batch
        if self.weights is not None and done != len(self.weights):
            raise HowdahError(f"There are {done:,} texts, and sample_weight has {len(self.weights):,} numbers.")

    def _documents(self, request: Request) -> Iterator[pa.Array]:
        texts = self.texts
        if not (request.fields or self.chosen):
            return _text_arrays(_as_column(texts, "texts"))
        if not is_frame(texts) and not isinstance(texts, pa.ChunkedArray):
            first = list(islice(rest := iter(texts), 1))
            texts = chain(first, rest)
            if not (first and isinstance(first[0], Mapping)):
                return map(without_marks, _text_arrays(texts))
        if isinstance(texts, pa.ChunkedArray):
            return map(without_marks, _text_arrays(texts))
        return chain.from_iterable(
            map(cut_by_bytes, documents_of(texts, request.fields, self.chosen or request.remembered))
        )

    def _labelled(self, documents: Iterator[pa.Array], multi_label: bool) -> Iterator[Batch]:
        if self.labels is None:
            raise HowdahError("The labels are missing. Pass texts and labels, or howdah.read(path).")
        labels = self.labels if isinstance(self.labels, pa.ChunkedArray) else iter(self.labels)
        done = 0
        for texts in documents:
            some = _take_labels(labels, done, len(texts), multi_label)
            if len(some) < len(texts):
                raise HowdahError(f"There are more texts than the {done + len(some):,} labels.")
            done += len(texts)
            yield Batch(texts, some)
        if len(_take_labels(labels, done, 1, multi_label)):
            raise HowdahError(f"There are more labels than the {done:,} texts.")


class Documents(Columns):
    """Texts that have been read already, and so have their fields in them."""

    def _documents(self, request: Request) -> Iterator[pa.Array]:
        return _text_arrays(self.texts)


def _as_column(values: Any, name: str) -> Any:
    """A chunked Arrow array where the values have one or give one cheaply, and else the values themselves."""
    if type(values).__module__.startswith("datasets.") and hasattr(getattr(values, "source", None), "data"):
        values = values.source.with_format("arrow")[values.column_name]  # a column of a Hugging Face dataset
    if isinstance(values, str | bytes):
        raise HowdahError(
            f"`{name}` is one string, {quoted(values)}. Put it in a list, or use howdah.read(path) for a file."
        )
    if isinstance(values, Mapping | Set) or len(getattr(values, "shape", [0])) != 1:
        with_fields = " A whole table, or a list of dicts, is for a model with `fields`." * (name == "texts")
        raise HowdahError(
            f"`{name}` must be one ordered column, such as frame['{name[:-1]}'], and a {type(values).__name__} is not."
            f"{with_fields}"
        )
    if not isinstance(values, Iterable):
        raise HowdahError(f"`{name}` must be a list or another column, not {quoted(values)}.")
    if isinstance(values, pa.ChunkedArray):
        return values
    if isinstance(values, pa.Array):
        return pa.chunked_array([values])
    if isinstance(values, np.ndarray) and values.dtype.kind in "biuf":
        return pa.chunked_array([arrow.array(values, from_pandas=True)])
    # A column of Python objects can hold anything, so it is checked like a list.
    if hasattr(values, "__arrow_c_stream__") and str(getattr(values, "dtype", "")) != "object":
        return pa.chunked_array(values)
    return values


def _text_arrays(texts: Any) -> Iterator[pa.Array]:
    if isinstance(texts, pa.ChunkedArray):
        for chunk in texts.chunks:
            for start in range(0, len(chunk), BATCH_ROWS):
                yield from cut_by_bytes(_arrow_texts(chunk.slice(start, BATCH_ROWS)))
        return
    yield from map(text_array, in_groups(texts, lambda text: len(text) if isinstance(text, str) else 0, BATCH_BYTES))


def cut_by_bytes(texts: pa.Array) -> Iterator[pa.Array]:
    sizes = arrow.to_numpy(pc.binary_length(texts).fill_null(0)) + 1
    return (texts[rows] for rows in cut_runs(starts_of(sizes), BATCH_BYTES))


def _arrow_texts(array: pa.Array) -> pa.Array:
    if pa.types.is_dictionary(array.type):
        array = array.dictionary.cast(pa.large_string()).take(array.indices)
    if array.type in (pa.string(), pa.large_string()):
        return array
    if array.null_count == len(array):
        return pa.nulls(len(array), pa.large_string())
    if array.type != pa.string_view():
        raise HowdahError(f"Texts must be strings, and these are {array.type}.")
    return array.cast(pa.large_string())


def text_array(texts: list[Any]) -> pa.Array:
    try:
        return arrow.array(texts, pa.large_string(), from_pandas=True)
    except UnicodeEncodeError:  # half of a surrogate pair, as in a tweet that was cut short
        return text_array([text.encode(errors="replace") if isinstance(text, str) else text for text in texts])
    except pa.ArrowException:
        odd = listed({type(text).__name__ for text in texts} - {"str", "NoneType"})
        records = " Only a model with fields takes records." * any(isinstance(text, Mapping) for text in texts)
        raise HowdahError(f"Texts must be strings or None, and some are of type {odd}.{records}") from None


def _take_labels(labels: Any, start: int, count: int, multi_label: bool) -> pa.Array:
    if isinstance(labels, pa.ChunkedArray):
        some = labels.slice(start, count).combine_chunks()
        is_plain = pa.types.is_integer(some.type) or some.type in (pa.string(), pa.large_string(), pa.bool_())
        if is_plain and not multi_label:
            return _without_empty(some)
    rows = some.to_pylist() if isinstance(labels, pa.ChunkedArray) else list(islice(labels, count))
    if not multi_label and not any(issubclass(kind, _LISTS) for kind in set(map(type, rows))):
        return _without_empty(_label_array(rows))
    lists = [list(filter(_is_label, row if isinstance(row, _LISTS) else [row])) for row in rows]
    kind = _label_array([label for row in lists for label in row]).type
    lists = [sorted(set(row)) for row in lists]
    if multi_label:
        is_empty = (isinstance(row, _LISTS) and not len(row) for row in rows)  # no label applies
        kept = [row if row or empty else None for row, empty in zip(lists, is_empty, strict=True)]
        return arrow.array(kept, pa.list_(pa.string() if kind == pa.null() else kind))
    for row in lists:
        if len(row) > 1:
            raise several_labels("The labels", row)
    return arrow.array([row[0] if row else None for row in lists], kind)


def _label_array(labels: list[Any]) -> pa.Array:
    if len(set(map(type, labels))) > 1:
        examples = {_kind(label): label for label in labels if _is_label(label)}
        if len(examples) > 1:
            raise mixed_labels(examples.values())
    try:
        return arrow.array(labels, from_pandas=True)
    except (pa.ArrowException, OverflowError, UnicodeError) as error:
        raise HowdahError(f"Labels must be strings, numbers or booleans: {error}.") from None


def _is_label(value: object) -> bool:
    """False for None, NaN, pandas' NA and an empty string."""
    return isinstance(value, str | int | float | np.generic) and value == value and value != ""


def _without_empty(labels: pa.Array) -> pa.Array:
    """An empty cell comes as an empty string from the csv module, or after `fillna`."""
    if labels.type not in (pa.string(), pa.large_string()):
        return labels
    return pc.if_else(pc.equal(labels, arrow.scalar("", labels.type)), arrow.scalar(None, labels.type), labels)


def _kind(label: object) -> type:
    return type(label.item() if isinstance(label, np.generic) else label)
