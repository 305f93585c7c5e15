"""Writes a model as a Mahout 0.4 to 0.6 model directory."""

from collections import defaultdict
from collections.abc import Iterator

from howdah.documents.labels import as_text
from howdah.errors import HowdahError
from howdah.learning.weigh.rows import Rows
from howdah.learning.weigh.weightings import WEIGHTINGS
from howdah.mahout.layout import MODEL_FILES, PLACES, output_folder, write_part
from howdah.mahout.sequence_file import Record
from howdah.model.model import Model, state_of
from howdah.operations.inspect import dump
from howdah.output import PathLike

AS_MAHOUT = {"weighting": "mahout", "tokenizer": "whitespace"}


def export_model(model: Model, folder: PathLike, *, intermediate: bool = False) -> None:
    """`intermediate` adds the counts that Mahout keeps with --skipCleanup."""
    settings = state_of(model).settings
    different = [f"--{name} {value}" for name, value in AS_MAHOUT.items() if getattr(settings, name) != value]
    if different:
        raise HowdahError(f"Mahout would score this model differently. Train it with {' '.join(different)}.")
    state_of(model).require("mahout export")
    parts: dict[str, list[Record]] = defaultdict(list)
    for kind, label, term, value in dump(state_of(model)):
        place, tag = PLACES[kind]
        parts[place].append(((tag, *(as_text(name) for name in (label, term) if name is not None)), value))
    for place, record in _intermediate(model) if intermediate else ():
        parts[place].append(record)
    with output_folder(folder, MODEL_FILES, "a Mahout model") as draft:
        for place, records in parts.items():
            write_part(draft / place, records)


def _intermediate(model: Model) -> Iterator[tuple[str, Record]]:
    counts = state_of(model).counts
    labels = list(map(as_text, model.labels))
    rows = Rows.of(counts, slice(0, model.features), WEIGHTINGS["mahout"].unit)
    yield "trainer-tfIdf/trainer-vocabCount", (("__FS",), model.features)
    for label, documents in zip(labels, counts.label_documents, strict=True):
        yield "trainer-docCount", (("__LC", label), documents)
    for feature, documents in enumerate(rows.frequencies.documents):
        yield "trainer-featureCount", (("__FC", counts.term(feature)), documents)
    for feature, label, total, documents in zip(rows.row_of_cell, rows.labels, rows.sums, rows.documents, strict=True):
        yield "trainer-wordFreq", (("__WT", labels[label], counts.term(feature)), total)
        yield "trainer-termDocCount", (("__DF", labels[label], counts.term(feature)), documents)
