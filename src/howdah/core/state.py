"""What a model holds."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.core.kinds import Kind
from howdah.documents.batch import Label
from howdah.documents.corpus import Request
from howdah.documents.remembered import Remembered
from howdah.encoder.finding import EncoderName
from howdah.kernels.texts import Texts
from howdah.learning.channels import channels_of
from howdah.learning.channels.channel import Channel, Reading, Scoring
from howdah.learning.features import Features
from howdah.learning.fit.estimates import Estimates
from howdah.learning.fit.evidence import Evidence
from howdah.learning.fit.tuning import Tuned, Tuning
from howdah.learning.identity import Identities
from howdah.learning.scorer import Scorer
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import weighting_of
from howdah.learning.weigh.weightings.base import Weighting
from howdah.refusals import UNCALIBRATED, refuse_clashes
from howdah.settings import Settings


@dataclass(frozen=True, eq=False)
class State:
    """A plain value that never changes. Operations take one, and give a result or a new one."""

    kind: Kind
    given: Settings  # as the user gave them. What was left open is in `tuning`.
    counts: Counts  # a compact model's has labels, and no rows
    tuning: Tuning
    scorer: Scorer
    ledger: Ledger
    unrefined: Tuning | None = None  # the Bayes model's own, where the scorer has been refined
    remembered: Remembered = Remembered()
    estimated_loss: float | None = None  # of accuracy, by being made compact
    name: str | None = None  # of the file that it was loaded from
    check_file: Callable[[], None] | None = None  # where the arrays are mapped: stops if their file has changed

    @classmethod
    def of(cls, tuned: Tuned, ledger: Ledger, remembered: Remembered = Remembered()) -> "State":
        """A Bayes model, with the scorer that its sums and its tuning make."""
        tuning, channels = tuned
        given = channels[0].settings
        counts = channels[0].table.counts
        return cls(
            Kind.trained_with(given), given, counts, tuning, tuning.scorer(channels), ledger, remembered=remembered
        )

    @property
    def labels(self) -> tuple[Label, ...]:
        return self.counts.labels

    @property
    def features(self) -> Features:
        return self.counts.features

    @cached_property
    def weighting(self) -> Weighting:
        return weighting_of(self.given)

    @property
    def settings(self) -> Settings:
        return self.tuning.in_effect(self.given)

    @cached_property
    def estimates(self) -> Estimates:
        return Estimates(self.tuning.evidence, self.counts.label_documents)

    @property
    def is_calibrated(self) -> bool:
        return not self.kind.is_imported or self.tuning.evidence.documents > 0

    @property
    def encoder(self) -> EncoderName | None:
        """The one that scoring needs."""
        is_needed = any(weights.uses_encoder for weights in self.scorer.channels.values())
        return self.features.encoder if is_needed else None

    def with_evidence(self, evidence: Evidence) -> "State":
        return replace(self, tuning=replace(self.tuning, evidence=evidence))

    def require(self, use: str) -> None:
        """Stops unless this model allows a command or an option, named as in refusals.py."""
        refuse_clashes(use, *self.kind.facts, *[UNCALIBRATED] * (not self.is_calibrated))

    def table(self, threads: int = 1) -> WeightedTable:
        return WeightedTable(self.counts, self.weighting, threads)

    def channels(self, threads: int = 1) -> list[Channel]:
        """Those that the scorer was made from."""
        return channels_of(self.table(threads), self.given, self.tuning.channels)

    def ledger_keys(self, texts: Texts) -> Array:
        """What the ledger lists each text under, or would."""
        identities = Identities.of(self.features, texts)
        return self.ledger.keys(identities.fingerprints, identities.token_hashes)

    def request(self, threads: int = 1, *, labelled: bool, row_ids: bool, other_columns: bool = False) -> Request:
        """Asks a corpus for documents as this model reads them."""
        asked = labelled, threads, self.labels, self.remembered, row_ids, other_columns
        return Request(*asked, self.given.multi_label, most_rows=self.features.batch_rows, fields=self.features.fields)

    @cached_property
    def names(self) -> Array:
        """The labels as objects, and then None, which the place -1 thus stands for."""
        return np.array([*self.labels, None], object)

    @property
    def reading(self) -> Reading:
        return Reading(self.features, self.weighting, self.counts.documents, is_shared=bool(self.check_file))

    @cached_property
    def scoring(self) -> Scoring:
        """Made on first use, and then shared by all threads."""
        return self.scorer.scoring(self.reading)
