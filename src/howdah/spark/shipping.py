"""Sends a model to each executor once, where its Python workers share one memory map of it. An encoder goes too."""

import functools
import tempfile
import zipfile
from collections.abc import Callable
from pathlib import Path
from weakref import WeakKeyDictionary

from pyspark import SparkFiles
from pyspark.sql import SparkSession

from howdah.core.state import State
from howdah.encoder.files import EncoderFiles
from howdah.encoder.finding import EncoderName, encoder_of, open_files
from howdah.model.file import load
from howdah.model.model import Model, state_of
from howdah.operations.store import save_to_map
from howdah.spark.session import is_connect

_models: WeakKeyDictionary[Model, WeakKeyDictionary[SparkSession, str]] = WeakKeyDictionary()
_encoders: WeakKeyDictionary[SparkSession, dict[str, str]] = WeakKeyDictionary()  # by checksum


def ship(model: Model, spark: SparkSession) -> Callable[[], State]:
    """A small function that gives the model on an executor."""
    open_encoder = ship_encoder(state_of(model).encoder, spark)
    names = _models.setdefault(model, WeakKeyDictionary())
    if spark not in names:
        names[spark] = _send(spark, ".howdah", functools.partial(save_to_map, state_of(model)))
    name = names[spark]

    def on_executor() -> State:
        open_encoder()
        return _open_model(name)

    return on_executor


def ship_encoder(recorded: EncoderName | None, spark: SparkSession) -> Callable[[], None]:
    """A small function that opens the encoder on an executor, which then needs neither the hub nor its folder."""
    if recorded is None:
        return lambda: None
    names = _encoders.setdefault(spark, {})
    files = encoder_of(recorded).files

    def pack(path: Path) -> None:
        with zipfile.ZipFile(path, "w", strict_timestamps=False) as archive:
            for name in files.names:
                archive.write(files.folder / name, name)

    if recorded.checksum not in names:
        names[recorded.checksum] = _send(spark, ".zip", pack)
    return functools.partial(_open_encoder, names[recorded.checksum], files.names, recorded.is_of_format_2)


def _send(spark: SparkSession, suffix: str, write: Callable[[Path], object]) -> str:
    """Returns the file's name. Spark unpacks a zip file into a folder of that name."""
    is_archive = suffix == ".zip"

    def written_in(folder: str) -> Path:
        write(path := Path(folder, Path(folder).name + suffix))
        return path

    if is_connect(spark):  # the server keeps a copy
        with tempfile.TemporaryDirectory() as folder:
            spark.addArtifacts(str(path := written_in(folder)), file=not is_archive, archive=is_archive)
    else:  # executors may come at any time, so the file lives as long as Spark's own folder does
        path = written_in(tempfile.mkdtemp(dir=SparkFiles.getRootDirectory()))
        (spark.sparkContext.addArchive if is_archive else spark.sparkContext.addFile)(str(path))
    return path.name


@functools.lru_cache(maxsize=4)
def _open_model(name: str) -> State:
    return state_of(load(SparkFiles.get(name), mapped=True))


@functools.cache
def _open_encoder(archive: str, names: tuple[str, ...], as_in_format_2: bool) -> None:
    open_files(EncoderFiles(Path(SparkFiles.get(archive)), names), as_in_format_2)
