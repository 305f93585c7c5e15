"""Leave-one-out scores of a bounded part of the sample, under each candidate formula."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from howdah.arrays import Array, cut_runs, starts_of
from howdah.documents.batch import Batch
from howdah.learning.count.counting import count
from howdah.learning.count.sample import Sample
from howdah.learning.score.evidence import Evidence
from howdah.learning.score.recipe import Part, Recipe
from howdah.learning.tune.calibration import calibrate
from howdah.learning.tune.leave_one_out import LeftOut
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

    sums: Array  # (candidates, groups, texts, labels)
    masses: Array  # (texts, groups) the sum of the query's values
    evidence: Evidence
    copies: Array  # (texts, labels)
    targets: Array  # (texts, labels) the share of a text's copies that have each label
    independent: bool  # whether a text may have several labels
    tried: int  # with those that cannot be judged

    def __len__(self) -> int:
        return len(self.targets)

    @classmethod
    def of_none(cls, table: WeightedTable, candidates: int) -> "Trials":
        """With no text to go by, a fit gives its defaults."""
        groups, labels = table.features.groups, len(table.counts.labels)
        sums, masses, by_label = np.empty((candidates, groups, 0, labels)), np.empty((0, groups)), np.empty((0, labels))
        return cls(sums, masses, Evidence.of_none(), by_label, by_label, table.counts.total is not None, 0)

    @classmethod
    def joined(cls, parts: list["Trials"]) -> "Trials":
        return cls(
            np.concatenate([part.sums for part in parts], axis=2),
            np.concatenate([part.masses for part in parts]),
            Evidence.joined(part.evidence for part in parts),
            np.concatenate([part.copies for part in parts]),
            np.concatenate([part.targets for part in parts]),
            parts[0].independent,
            sum(part.tried for part in parts),
        )

    def calibrated(
        self, parts: tuple[Part, ...], offsets: Array, scores: Array, slope: float, uncertainty: float
    ) -> Recipe:
        """The recipe of a scorer that gave these texts `scores`."""
        calibration = calibrate(scores, self.evidence, self.targets, slope, uncertainty, self.independent)
        thresholds = choose_thresholds(calibration, scores, self.evidence, self.targets)
        accuracy = count_right(scores, self.targets) / self.tried if self.tried else None
        return Recipe(parts, offsets, calibration, thresholds, accuracy, self.tried)


def count_right(scores: Array, targets: Array) -> float:
    return float(targets[np.arange(len(scores)), scores.argmax(axis=1)].sum())


def _chunks(sample: Sample, table: WeightedTable, settings: Settings) -> Iterator[tuple[Sample, WeightedTable]]:
    """Parts that are small enough for `LeftOut` to stay in cache, each with a table in memory that has its rows."""
    runs = cut_runs(starts_of(sample.tokens + 1), max(CHUNK_CELLS // len(table.counts.labels), 1))
    for group in in_groups(runs, lambda texts: int(sample.tokens[texts].sum()) * table.features.ngrams, SWEEP_FEATURES):
        near = table
        if table.counts.on_disk:  # one sweep through it is far cheaper than looking all over it
            texts = sample[group[0].start : group[-1].stop].strings
            batch = Batch(texts, pa.array(np.zeros(len(texts), bool)))
            near = table.only(count([batch], replace(settings, multi_label=False), table.features, 1)[0].hashes)
        yield from ((sample[texts], near) for texts in group)


def run_trials(
    sample: Sample, table: WeightedTable, settings: Settings, candidates: Sequence[Candidate], most_cells: int
) -> Trials:
    """Goes through the sample until it has read about `most_cells` cells of the table."""
    labels = len(table.counts.labels)

    def leave_out(item: tuple[Sample, WeightedTable]) -> tuple[Trials, int]:
        chunk, near = item
        left_out = LeftOut(chunk, table, near)
        judged = left_out.can_be_judged
        sums = np.stack([left_out.sums(*candidate)[judged] for candidate in candidates], dtype=np.float32)
        trials = Trials(
            sums.transpose(0, 2, 1, 3),
            left_out.masses[judged],
            left_out.evidence.take(judged),
            left_out.copies[judged],
            (left_out.copies / chunk.documents[:, None])[judged],
            settings.multi_label,
            len(chunk),
        )
        return trials, len(left_out.block.weights)

    # Each of several labels needs its own examples, for its threshold.
    most_scores, most_cells = (limit * (4 if settings.multi_label else 1) for limit in (MOST_SCORES, most_cells))
    sample = sample[: max(most_scores // labels, min(FEWEST_TEXTS, 4 * MOST_SCORES // labels))]
    results, tried, cells = [], 0, 0
    for trials, size in map_in_threads(leave_out, _chunks(sample, table, settings), table.threads):
        results.append(trials)
        tried, cells = tried + trials.tried, cells + size
        if cells > most_cells and tried >= FEWEST_TEXTS:
            break
    return Trials.joined(results)
