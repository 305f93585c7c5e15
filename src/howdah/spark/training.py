"""Training as one pass. Each partition counts, and each reducer adds up some ranges of hashes."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame

from howdah.corpus.read import Files
from howdah.documents.batch import Label
from howdah.documents.corpus import Corpus, Request
from howdah.documents.tally import Tally
from howdah.kernels.vocabulary import Vocabulary
from howdah.learning.count.counting import Counted, count
from howdah.learning.features import Features
from howdah.learning.holdout.sample import Sample, Sampler
from howdah.learning.sums import arithmetic
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger, add_ledgers
from howdah.learning.sums.ranges import concatenate, hash_range
from howdah.model.model import Model
from howdah.operations.train import learn
from howdah.parallel import thread_count
from howdah.refusals import refuse_clashes
from howdah.settings import Settings
from howdah.spark.jobs import SCHEMA, Keyed, as_input, collect, packed, unpacked
from howdah.spark.session import cores_of
from howdah.spark.shipping import ship_encoder

# Each range of hashes ends up as one value, which must stay far below Spark's 2 GiB and the driver's heap.
RANGE_INPUT_BYTES = 8 << 20
FEWEST_RANGES = 16
MOST_RANGES = 4096
RANGES_OF_A_FRAME = 192  # whose size is not known
RANGES_IN_A_PIECE = 16  # which one reducer adds up, and the driver fetches at once
PARTITIONS_PER_SAMPLE, MOST_SAMPLES = 256, 16  # how many samples the driver gets to join


@dataclass
class Summary:
    """What some partitions have to say besides their sums."""

    labels: tuple[Label, ...] = ()
    sample: Sample = field(default_factory=lambda: Sampler().sample())
    ledger: Ledger = field(default_factory=Ledger)
    tally: Tally = Tally()

    def add(self, other: "Summary") -> None:
        labels = arithmetic.all_labels([self.labels, other.labels])
        samples = [part.sample.relabelled(arithmetic.positions(part.labels, labels)) for part in (self, other)]
        self.labels = labels
        self.sample = Sample.joined(samples)
        self.ledger = add_ledgers([self.ledger, other.ledger])
        self.tally += other.tally


def train(
    data: Files | DataFrame,
    *,
    text_column: str = "text",
    label_column: str = "label",
    partitions: int | None = None,
    threads: int | None = None,
    **settings: Any,
) -> Model:
    """Like `howdah.train`, with the same settings and the same result. `threads` are the driver's."""
    if settings.pop("unlabelled", None) is not None:
        refuse_clashes("--spark", "--unlabelled")
    chosen = Settings(**settings)
    source = as_input(data, text_column, label_column, partitions)
    refuse_clashes("--spark", *chosen.facts)
    features = Features.of(chosen, None, source.corpus.may_have_mail)
    request = Request(
        row_ids=False, multi_label=chosen.multi_label, most_rows=features.batch_rows, fields=features.fields
    )
    open_encoder = ship_encoder(features.encoder, source.spark)
    ranges = RANGES_OF_A_FRAME
    if source.size is not None:
        ranges = min(max(source.size * chosen.ngrams**2 // RANGE_INPUT_BYTES, FEWEST_RANGES), MOST_RANGES)
    pieces = ranges // RANGES_IN_A_PIECE

    def count_on_cluster(idf: Vocabulary | None) -> Counted:
        def count_partition(number: int, part: Corpus) -> Iterator[Keyed]:
            open_encoder()
            counts, sample, ledger = count(part.batches(request), chosen, features, 1, idf)
            counts = counts if chosen.min_count > 1 else counts.pruned(1, 1)  # which drops the occurrences
            yield from ((key, hash_range(counts, key, ranges)) for key in range(ranges))
            yield (
                -1 - number // PARTITIONS_PER_SAMPLE % MOST_SAMPLES,
                Summary(counts.labels, sample, ledger, part.tally),
            )

        def reduce(batches: Iterator[pa.RecordBatch]) -> Iterator[Keyed]:
            return _reduce(unpacked(batches), chosen)

        counted = source.run(count_partition, request)
        reducers = counted.repartition(max(pieces, cores_of(source.spark)), "key")
        results = collect(reducers.mapInArrow(packed(reduce), SCHEMA), pieces)
        summary = Summary(tally=source.corpus.tally)
        for key, other in results:
            if key < 0:
                summary.add(other)
        source.corpus.tally = summary.tally
        summary.tally.check_not_all_broken()
        source.corpus.check_spellings(summary.labels, request)
        parts = [counts for key, counts in results if key >= 0] or [count([], chosen, features, 1)[0]]
        return Counted(concatenate(parts), summary.sample, summary.ledger)

    return Model(learn(count_on_cluster, chosen, source.corpus, thread_count(threads))[0])


def _reduce(results: Iterator[Keyed], settings: Settings) -> Iterator[Keyed]:
    tables: dict[int, list[Counts]] = defaultdict(list)
    summaries: dict[int, Summary] = defaultdict(Summary)
    for key, value in results:
        if key < 0:
            summaries[key].add(value)
            continue
        waiting = tables[key]
        waiting.append(value)
        # Adding up whenever the newcomers match the total keeps both time and memory in step with the result.
        if sum(len(table.hashes) + 1 for table in waiting[1:]) > 2 * len(waiting[0].hashes):
            tables[key] = [arithmetic.add(waiting)]
    yield from summaries.items()
    for key in list(tables):
        yield key, arithmetic.add(tables.pop(key)).pruned(settings.min_df, settings.min_count)
