"""Leave-one-out scores of a bounded part of the sample, under each candidate formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, cut_runs, starts_of
from howdah.corpus.batch import Batch
from howdah.learning.count.counting import count
from howdah.learning.count.sample import Sample
from howdah.learning.tune.calibration import calibrate
from howdah.learning.tune.leave_one_out import LeftOut
from howdah.learning.tune.recipe import Part, Recipe
from howdah.learning.tune.thresholds import choose_thresholds
from howdah.learning.weigh.weighted import WeightedTable
from howdah.parallel import in_groups, map_in_threads
from howdah.settings import Settings

Candidate = tuple[str, float]  # an algorithm and an alpha

CHUNK_CELLS = 100_000
SWEEP_FEATURES = 600_000
MOST_SCORES = 600_000  # texts times labels
FEWEST_TEXTS = 100


@dataclass(frozen=True, eq=False)
class Trials:
    """The texts that can be judged: those with a known word, and a label that other texts have too."""

    sums: Array  # candidate x tokens in the feature x text x label
    masses: Array  # text x tokens in the feature: the sum of the query's values
    evidence: Array
    copies: Array  # text x label
    targets: Array  # the share of a text's copies that have each label
    independent: bool  # whether a text may have several labels
    tried: int  # with those that cannot be judged

    def without_texts(self) -> "Trials":
        return Trials(
            self.sums[:, :, :0],
            self.masses[:0],
            self.evidence[:0],
            self.copies[:0],
            self.targets[:0],
            self.independent,
            0,
        )

    def calibrated(
        self, parts: tuple[Part, ...], offsets: Array, scores: Array, slope: float, uncertainty: float
    ) -> Recipe:
        """The recipe of a scorer that gave these texts `scores`."""
        calibration = calibrate(scores, self.evidence, self.targets, slope, uncertainty, self.independent)
        thresholds = choose_thresholds(calibration, scores, self.evidence, self.targets)
        return Recipe(
            parts, offsets, calibration, thresholds, self.right(scores) / self.tried if self.tried else None, self.tried
        )

    def right(self, scores: Array) -> float:
        return float(self.targets[np.arange(len(scores)), scores.argmax(axis=1)].sum())


def _chunks(sample: Sample, table: WeightedTable, settings: Settings) -> Iterator[tuple[Sample, WeightedTable]]:
    """Parts that are small enough for `LeftOut` to stay in cache, each with a table in memory that has its rows."""
    runs = cut_runs(starts_of(sample.tokens + 1), max(CHUNK_CELLS // len(table.counts.labels), 1))
    for group in in_groups(runs, lambda texts: int(sample.tokens[texts].sum()) * settings.ngrams, SWEEP_FEATURES):
        near = table
        if table.counts.on_disk:  # one sweep through it is far cheaper than looking all over it
            texts = sample[group[0].start : group[-1].stop].strings
            batch = Batch(texts, pa.array(np.zeros(len(texts), bool)))
            near = table.only(count([batch], replace(settings, multi_label=False), 1)[0].hashes)
        yield from ((sample[texts], near) for texts in group)


def run_trials(
    sample: Sample, table: WeightedTable, settings: Settings, candidates: Sequence[Candidate], most_cells: int
) -> Trials:
    """Goes through the sample until it has read about `most_cells` cells of the table."""
    labels = len(table.counts.labels)

    def leave_out(item: tuple[Sample, WeightedTable]) -> tuple[int, int, list[Array]]:
        chunk, near = item
        left_out = LeftOut(chunk, table, settings, near)
        judged = left_out.can_be_judged
        sums = np.stack([left_out.sums(*candidate)[judged] for candidate in candidates]).transpose(0, 2, 1, 3)
        by_text = [
            part[judged]
            for part in (
                left_out.masses,
                left_out.evidence,
                left_out.copies,
                left_out.copies / chunk.documents[:, None],
            )
        ]
        return len(chunk), len(left_out.block.weights), [sums.astype(np.float32), *by_text]

    # Each of several labels needs its own examples, for its threshold.
    most_scores, most_cells = (limit * (4 if settings.multi_label else 1) for limit in (MOST_SCORES, most_cells))
    sample = sample[: max(most_scores // labels, min(FEWEST_TEXTS, 4 * MOST_SCORES // labels))]
    results, tried, cells = [], 0, 0
    for texts, size, result in map_in_threads(leave_out, _chunks(sample, table, settings), table.threads):
        results.append(result)
        tried, cells = tried + texts, cells + size
        if cells > most_cells and tried >= FEWEST_TEXTS:
            break
    sums, masses, evidence, copies, targets = (np.concatenate(parts, axis=-2) for parts in zip(*results, strict=True))
    return Trials(sums, masses, evidence, copies, targets, settings.multi_label, tried)
