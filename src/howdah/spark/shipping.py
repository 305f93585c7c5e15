"""Sends a model to each executor once, where its Python workers share one memory map of it."""

import functools
import tempfile
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from pyspark import SparkFiles
from pyspark.sql import SparkSession

from howdah.core.state import State
from howdah.model.file import load
from howdah.model.model import Model, state_of

_shipped: WeakKeyDictionary[Model, dict[str, str]] = WeakKeyDictionary()


def ship(model: Model, spark: SparkSession) -> Callable[[], State]:
    """A small function that gives the model on an executor."""
    names, application = _shipped.setdefault(model, {}), spark.sparkContext.applicationId
    if application not in names:
        # Executors may come at any time, so the file lives as long as Spark's own folder does.
        folder = Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()))
        model.save(path := folder / f"{folder.name}.howdah")
        spark.sparkContext.addFile(str(path))
        names[application] = path.name
    return functools.partial(_open, names[application])


@functools.lru_cache(maxsize=4)
def _open(name: str) -> State:
    return state_of(load(SparkFiles.get(name), mapped=True))
