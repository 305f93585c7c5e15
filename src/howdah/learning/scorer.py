"""All channels' weights together: the one linear scorer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from howdah.arrays import Array
from howdah.learning.channels.channel import Channel, Coefficients, Reading, Scoring, Weights
from howdah.learning.channels.words.scoring import WordWeights


@dataclass(frozen=True, eq=False)
class Scorer:
    channels: dict[str, Weights]  # by name, in the order in which they score

    @classmethod
    def of(cls, channels: Sequence[Channel], coefficients: Coefficients, offsets: Array) -> "Scorer":
        return cls({channel.name: channel.weights(coefficients) for channel in channels}).shifted(offsets)

    @property
    def words(self) -> WordWeights:
        """Every model has these, and they hold its biases."""
        words = self.channels["words"]
        assert isinstance(words, WordWeights)
        return words

    def with_words(self, words: WordWeights) -> "Scorer":
        return Scorer(self.channels | {"words": words})

    def shifted(self, offsets: Array) -> "Scorer":
        """With `offsets` (labels,) added to every text's scores."""
        return self.with_words(replace(self.words, biases=self.words.biases + offsets))

    def relabelled(self, places: Array) -> "Scorer":
        return Scorer({name: weights.relabelled(places) for name, weights in self.channels.items()})

    def scoring(self, reading: Reading) -> Scoring:
        scoring = None
        for weights in self.channels.values():
            scoring = weights.scoring(reading, scoring)
        assert scoring
        return scoring
