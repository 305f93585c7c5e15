"""Opening a saved model."""

from howdah.model.model import Model
from howdah.operations import store
from howdah.output import PathLike
from howdah.storage import container


def load(path: PathLike, *, verify: bool = True, mapped: bool | None = None) -> Model:
    """Opens a saved model.

    Args:
        verify: Compare the checksum, which reads the whole file once.
        mapped: Map the file into memory in place of copying it, so that processes share it. Such a model stops
            answering if its file is written over. By default, only a file over a quarter of the memory is mapped.
    """
    return Model(store.load(path, verify, mapped))


def from_bytes(content: container.Content, name: str, verify: bool = True) -> Model:
    """`name` is for messages. Models that were pickled in format 1 call this function by its path."""
    return Model(store.decode(content, name, verify))
