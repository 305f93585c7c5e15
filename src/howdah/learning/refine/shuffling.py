"""A corpus in a temporary file, in an order that only its content decides."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import pairwise
from typing import IO

import numpy as np
import pyarrow as pa

from howdah import arrow
from howdah.arrays import Array
from howdah.documents.batch import Batch, Label
from howdah.documents.labels import label_hashes
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.sums import disk
from howdah.parallel import in_groups, map_in_threads
from howdah.refusals import refuse_clashes

RUN_BYTES = 32 << 20


class Shuffled:
    """Sorted runs on disk, read back as ranges of hashes that are each about the size of a run."""

    def __init__(self, keyed: Iterable[pa.Table], file: IO[bytes]) -> None:
        self.tokens, writer = 0, None
        for run in in_groups(keyed, lambda table: table.nbytes + 32 * len(table), RUN_BYTES):
            table = pa.concat_tables(run).sort_by("token_hash")
            self.tokens += int(_numbers(table, "tokens").sum())
            writer = writer or pa.ipc.new_stream(file, table.schema)
            writer.write_table(table.combine_chunks())
        # Arrow takes the zeros that end a mapped file for the end of the stream.
        self._runs = list(pa.ipc.open_stream(pa.py_buffer(disk.mapped(file))))

    def ranges(self, without: Array) -> Iterator[Batch]:
        """The documents of each range that has any, but for those with these token hashes."""
        count = 6 * self.tokens // RUN_BYTES + 1  # so the edges do not depend on how the documents came in batches
        edges = np.array([part * 2**64 // count for part in range(count)], np.uint64)
        cuts = [pairwise([*np.searchsorted(arrow.to_numpy(run["token_hash"]), edges), len(run)]) for run in self._runs]
        for spans in zip(*cuts, strict=True):
            table = pa.Table.from_batches(run[start:end] for run, (start, end) in zip(self._runs, spans, strict=True))
            token_hashes = _numbers(table, "token_hash")
            order = np.lexsort([_numbers(table, "tiebreak"), token_hashes])
            kept = table.take(arrow.array(order[~np.isin(token_hashes[order], without)]))
            disk.release_pages()
            # A column's own `combine_chunks` would copy all the text once more.
            yield from (Batch(rows["text"], rows["label"]) for rows in kept.combine_chunks().to_batches())


def _numbers(table: pa.Table, column: str) -> Array:
    return arrow.to_numpy(table[column].combine_chunks())


def _keyed(features: Features, example: Label, batch: Batch) -> pa.Table:
    if batch.weights is not None:
        refuse_clashes("--refine", "sample_weight")
    token_hashes, tokens, _ = features.bag().identify(Texts.from_arrow(batch.texts))
    labels = batch.labels.to_pylist()
    kind = arrow.scalar(example).type
    kind = pa.list_(kind) if pa.types.is_list(batch.labels.type) else kind  # the same for every batch
    columns = {"text": batch.texts.cast(pa.large_string()), "label": arrow.array(labels, kind)}
    numbers = {"token_hash": token_hashes, "tiebreak": label_hashes(labels), "tokens": tokens}
    return pa.table(columns | {name: arrow.array(values) for name, values in numbers.items()})


@contextmanager
def shuffled(batches: Iterable[Batch], features: Features, example: Label, threads: int) -> Iterator[Shuffled]:
    with disk.scratch_file() as file:
        yield Shuffled(map_in_threads(partial(_keyed, features, example), batches, threads), file)
