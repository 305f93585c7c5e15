"""Opening a saved model."""

from howdah.model.model import Model
from howdah.operations import store
from howdah.output import PathLike
from howdah.storage import container


def load(path: PathLike, *, verify: bool = True) -> Model:
    """Maps a model file into memory. `verify=False` skips the checksum, which reads the whole file once."""
    return from_bytes(container.map_file(path), str(path), verify)


def from_bytes(content: container.Content, name: str, verify: bool = True) -> Model:
    """`name` is for messages. Models that were pickled in format 1 call this function by its path."""
    return Model(store.decode(content, name, verify))
