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
from howdah.operations.store import save_to_map
from howdah.settings import encoder_needs_one_machine
from howdah.spark.session import is_connect

_shipped: WeakKeyDictionary[Model, WeakKeyDictionary[SparkSession, str]] = WeakKeyDictionary()


def ship(model: Model, spark: SparkSession) -> Callable[[], State]:
    """A small function that gives the model on an executor."""
    if state_of(model).scorer.meaning:
        raise encoder_needs_one_machine()
    names = _shipped.setdefault(model, WeakKeyDictionary())
    if spark not in names:
        if is_connect(spark):  # the server keeps a copy
            with tempfile.TemporaryDirectory() as folder:
                spark.addArtifacts(str(path := _saved_in(Path(folder), model)), file=True)
        else:  # executors may come at any time, so the file lives as long as Spark's own folder does
            path = _saved_in(Path(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory())), model)
            spark.sparkContext.addFile(str(path))
        names[spark] = path.name
    return functools.partial(_open, names[spark])


def _saved_in(folder: Path, model: Model) -> Path:
    save_to_map(state_of(model), path := folder / f"{folder.name}.howdah")
    return path


@functools.lru_cache(maxsize=4)
def _open(name: str) -> State:
    return state_of(load(SparkFiles.get(name), mapped=True))
