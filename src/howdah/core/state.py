"""What a model holds."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from howdah.arrays import Array
from howdah.core.kinds import Kind
from howdah.documents.batch import Label
from howdah.documents.corpus import Request
from howdah.documents.tally import ColumnNames
from howdah.learning.features import Features
from howdah.learning.score.kernel import Kernel
from howdah.learning.score.recipe import Recipe
from howdah.learning.score.scorer import Scorer, build_scorer
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ledger import Ledger
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings import weighting_of
from howdah.learning.weigh.weightings.base import Weighting
from howdah.settings import Settings


@dataclass(frozen=True, eq=False)
class State:
    """A plain value that never changes. Operations take one, and give a result or a new one."""

    kind: Kind
    given: Settings  # as the user gave them. What tuning chose is in the recipe.
    counts: Counts  # a compact model's has labels, and no rows
    recipe: Recipe
    scorer: Scorer
    ledger: Ledger
    unrefined: Recipe | None = None  # the Bayes model's own, where the scorer has been refined
    columns: ColumnNames | None = None
    name: str | None = None  # of the file that it was loaded from
    check_file: Callable[[], None] | None = None  # where the arrays are mapped: stops if their file has changed

    @classmethod
    def of(
        cls, table: WeightedTable, given: Settings, recipe: Recipe, ledger: Ledger, columns: ColumnNames | None = None
    ) -> "State":
        """A Bayes model, with the scorer that its sums and its recipe make."""
        scorer = build_scorer(table, given, recipe)
        return cls(Kind.trained_with(given), given, table.counts, recipe, scorer, ledger, columns=columns)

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
        return self.recipe.in_effect(self.given)

    def table(self, threads: int = 1) -> WeightedTable:
        return WeightedTable(self.counts, self.weighting, threads)

    def request(self, threads: int = 1, *, labelled: bool, row_ids: bool, other_columns: bool = False) -> Request:
        """Asks a corpus for documents as this model reads them."""
        asked = labelled, threads, self.labels, self.columns, row_ids, other_columns
        return Request(*asked, self.given.multi_label, most_rows=self.features.batch_rows)

    @cached_property
    def names(self) -> Array:
        """The labels as objects, and then None, which the place -1 thus stands for."""
        return np.array([*self.labels, None], object)

    @cached_property
    def kernel(self) -> Kernel:
        """Made on first use, and then shared by all threads."""
        return Kernel(
            self.scorer, self.features, self.weighting, self.counts.documents, is_shared=bool(self.check_file)
        )
