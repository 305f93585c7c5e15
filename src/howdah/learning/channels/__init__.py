"""The sources of scores for a text's labels. channel.py says what each must do, and this file lists them."""

from collections.abc import Collection

from howdah.learning.channels.channel import Channel, Documents
from howdah.learning.channels.embedding.from_encoder import Embedding
from howdah.learning.channels.embedding.from_words import WordEmbedding
from howdah.learning.channels.fields.channel import Fields
from howdah.learning.channels.letters.channel import Letters
from howdah.learning.channels.words.channel import Words
from howdah.learning.features import Features
from howdah.learning.sums.dense import DenseSums
from howdah.learning.weigh.weighted import WeightedTable
from howdah.settings import Settings

# In the order in which they score. Every model has the first.
CHANNELS: dict[str, type[Channel]] = {own.name: own for own in (Words, Letters, WordEmbedding, Embedding, Fields)}


def channels_of(table: WeightedTable, settings: Settings, names: Collection[str] = CHANNELS) -> list[Channel]:
    """Those of the named channels that the model can have."""
    possible = (channel.of(table, settings) for name, channel in CHANNELS.items() if name in names)
    return [channel for channel in possible if channel]


def count_dense(features: Features, documents: Documents) -> DenseSums:
    return {
        (channel.name, name): array
        for channel in CHANNELS.values()
        for name, array in channel.count(features, documents).items()
    }
