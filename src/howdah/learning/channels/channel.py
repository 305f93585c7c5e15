"""What a channel is: one source of scores for a text's labels, such as its words or its embedding.

A model's score for a label is the sum of its channels' scores. A channel is made of three classes:

    Channel   reads the model's sums. It offers *terms* to the blend, and turns their *coefficients* into weights.
    Weights   are what the model file keeps of the channel, ready for use.
    Scoring   applies the weights to texts.

The contract between them: for a text that the model has not learned, the terms that `Channel.leave_out` gives, each
times its coefficient, add up to this channel's part of `Scoring.score`. Both also give the same overlap. (With one
label for each document, the two may differ by an amount that is the same for all labels.)
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import ClassVar, NamedTuple, Self

from howdah.arrays import Array
from howdah.kernels.texts import Texts
from howdah.learning.features import Features
from howdah.learning.holdout.left_out import LeftOut
from howdah.learning.overlap import Overlap
from howdah.learning.weigh.weighted import WeightedTable
from howdah.learning.weigh.weightings.base import Weighting
from howdah.settings import Settings

Coefficients = Mapping[str, float]  # by the names of terms
Signs = Mapping[int, int]  # by the places of labels: 1 for the one to explain, and -1 for its rival


class Term(NamedTuple):
    """One score for each text and label, which a regression such as the blend multiplies by a fitted coefficient."""

    name: str  # it starts with the channel's name and a slash
    default: float  # the coefficient where there is no evidence
    deviation: float  # how far from that the coefficient is expected to be
    lowest: float


class Documents(NamedTuple):
    """A batch to be counted."""

    texts: Texts
    label_starts: Array  # (documents + 1,) where each one's labels start
    labels: Array  # numbers from 0
    copies: Array  # (documents,)


class Scored(NamedTuple):
    """What a channel makes of some texts that are left out."""

    terms: Array  # (texts, terms, labels), in single precision
    overlap: Overlap
    cost: int  # about as much work as reading so many cells of the table. It decides how many texts are tried.


class Reading(NamedTuple):
    """How a model reads the texts that it is asked about."""

    features: Features
    weighting: Weighting
    documents: int  # how many it has learned
    is_shared: bool = False  # whether other processes may map the same file
    is_for_one_batch: bool = False  # then nothing is worth preparing for later ones


class Scoring(ABC):
    """Threads share it. It stands for one channel together with all those before it."""

    @abstractmethod
    def score(self, texts: Texts) -> tuple[Array, Overlap]:
        """(texts, labels): the scores of the earlier channels, plus this one's."""

    @abstractmethod
    def explain(self, text: Texts, signs: Signs) -> dict[str, float]:
        """What each part of one text adds to the signed sum of some labels' scores."""


class Weights(ABC):
    uses_encoder: ClassVar[bool] = False

    @abstractmethod
    def scoring(self, reading: Reading, earlier: Scoring | None) -> Scoring:
        """`earlier` is that of the channels before this one. The words come first, and get None."""

    @abstractmethod
    def relabelled(self, places: Array) -> Self:
        """With the labels in another order. `places` says where each goes."""

    @abstractmethod
    def arrays(self) -> dict[str, Array]:
        """For the model file. storage/schema.py lists those that are saved, in a section with the channel's name."""

    @classmethod
    @abstractmethod
    def from_arrays(cls, arrays: Mapping[str, Array]) -> Self: ...


class Shrunk(NamedTuple):
    weights: Weights  # rounded to a few different values, so that they pack well
    known_share: float  # how much of a usual text they still know, beside the full weights
    worth: float  # that of the items, less what the rounding costs


class Shrinking(ABC):
    """A channel's weights as items that `compact` may keep or drop.

    An item's *worth* is the variance that it adds to a new text's scores, which compares between channels.
    """

    worths: Array  # (items,)
    worths_per_byte: Array

    @abstractmethod
    def keeping(self, items: Array) -> Shrunk:
        """`items` is rising, and is not empty."""


class Channel(ABC):
    name: ClassVar[str]
    weights_type: ClassVar[type[Weights]]
    # Better defaults, if there are any: for its own terms, and those of earlier channels. A missing one is 0.
    measured_coefficients: ClassVar[Coefficients] = {}
    # Where it says much of what earlier channels say: the share of their defaults and deviations that it leaves them.
    share_left: ClassVar[float] = 1.0
    has_equal_share: ClassVar[bool] = True  # with the other sources of what a text says. The fields come on top.

    def __init__(self, table: WeightedTable, settings: Settings) -> None:
        self.table = table
        self.settings = settings

    @classmethod
    def count(cls, features: Features, documents: Documents) -> dict[str, Array]:
        """Sums of whole numbers that the channel needs besides the table of words: see sums/dense.py.

        Updating, forgetting, merging and Spark add and subtract them with no help from the channel.
        """
        return {}

    @classmethod
    @abstractmethod
    def of(cls, table: WeightedTable, settings: Settings) -> "Channel | None":
        """None if this model cannot have the channel, or if it is not worth trying."""

    @staticmethod
    def describe(features: Features, is_used: bool) -> str | None:
        """A sentence for the model's summary."""
        return None

    @property
    def is_optional(self) -> bool:
        """Whether tuning may drop it where it gains nothing."""
        return True

    @property
    @abstractmethod
    def terms(self) -> list[Term]:
        """With the defaults that the channel would have if it were the only one."""

    @abstractmethod
    def leave_out(self, left_out: LeftOut, overlap: Overlap) -> Scored:
        """Scores texts as if the model had not learned them. `overlap` is that of the channels before this one."""

    @abstractmethod
    def weights(self, coefficients: Coefficients) -> Weights: ...

    @abstractmethod
    def shrinking(self, weights: Weights) -> Shrinking: ...
