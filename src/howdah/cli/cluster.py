"""The options that send a command's work to Spark."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Annotated, Any

from howdah.cli.parameters import Option
from howdah.cli.progress import progress
from howdah.errors import HowdahError, quoted

if TYPE_CHECKING:
    from howdah.documents.corpus import Corpus

_option = partial(Option, section="Spark")


@dataclass
class Cluster:
    spark: Annotated[
        str | None,
        _option(metavar="MASTER", help="Run on Spark: spark://HOST:PORT, sc://HOST:PORT, yarn, local, or submit."),
    ] = None
    spark_conf: Annotated[list[str] | None, _option(metavar="KEY=VALUE", help="A Spark setting. Repeat it.")] = None
    partitions: Annotated[int | None, _option(metavar="N", help="Parts to cut the input into.")] = None

    def __post_init__(self) -> None:
        if self.spark is None and (self.spark_conf or self.partitions is not None):
            raise HowdahError("--spark-conf and --partitions need --spark MASTER.")
        for setting in self.spark_conf or ():
            if "=" not in setting:
                raise HowdahError(f"--spark-conf takes KEY=VALUE, not {quoted(setting)}.")

    @contextmanager
    def running(self, action: str, corpus: "Corpus") -> Iterator[Any]:
        """Gives the `howdah.spark` module, inside a session."""
        module = import_module("howdah.spark")
        handler = signal.getsignal(signal.SIGINT)
        settings = dict(setting.split("=", 1) for setting in self.spark_conf or ())
        with module.session(self.spark, settings), progress(action, corpus, wanted=False):
            signal.signal(signal.SIGINT, handler)  # PySpark put its own in
            yield module
