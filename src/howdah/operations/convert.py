"""`howdah.convert`: a corpus written out again in another format."""

import pyarrow as pa

from howdah.corpus.read import read
from howdah.corpus.writers.tables import CORPUS_SUFFIXES, Writing, table_writer, with_others
from howdah.documents.batch import IN_USE, Batch, has_mark
from howdah.documents.corpus import Corpus, Request
from howdah.output import PathLike


def convert(
    corpus: Corpus | PathLike,
    path: PathLike,
    *,
    keep_columns: bool = False,
    exact_cells: bool = False,
    multi_label: bool = False,
) -> int:
    """Writes the labelled documents in another format, and returns their number.

    Args:
        corpus: A path, or what `howdah.read` gave.
        path: Its ending sets the format: .csv, .tsv, .jsonl, .parquet or .txt.
        keep_columns: Also write the input's other columns.
        exact_cells: In CSV and TSV, put no apostrophe before what a spreadsheet would run as a formula.
        multi_label: A document may have several labels.
    """
    corpus = corpus if isinstance(corpus, Corpus) else read(corpus)
    corpus.check_output(path)
    with table_writer(path, Writing(keep_columns, exact_cells), CORPUS_SUFFIXES) as writer:
        for batch in corpus.batches(Request(other_columns=keep_columns, row_ids=False, multi_label=multi_label)):
            writer.write(corpus_table(batch))
        if not writer.rows:
            raise corpus.no_documents()
    corpus.tally += writer.tally
    return writer.rows


def corpus_table(batch: Batch) -> pa.Table:
    ids = {} if batch.ids is None else {"id": batch.ids}
    table = pa.table({**ids, "label": batch.labels, "text": batch.texts})
    if batch.others is None:
        return table
    wanted = [index for index, field in enumerate(batch.others.schema) if not has_mark(field, IN_USE)]
    return with_others(table, batch.others.select(wanted))
