"""Starts Spark, and turns its failures into one message."""

import os
import re
import shutil
import socket
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakKeyDictionary

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from howdah.errors import HowdahError
from howdah.extras import require

CONNECT_SECONDS = 5
SUBMITTED = "submit"
_CAUSES = {
    r"No module named '(howdah|numpy|pyarrow|pandas|xxhash)": "The executors' Python lacks {0}.",
    r'Cannot run program "([^"]*)"': "The executors cannot run {0}.",
    r"(Python in worker has different version[^\n]*)": "{0}",
}


@contextmanager
def session(master: str, settings: Mapping[str, str] | None = None) -> Iterator[SparkSession]:
    """A quiet session, stopped on exit; or the one that is running already, which is left running.

    With the master `submit`, it is the one that spark-submit set up. One such as `sc://HOST` is a Spark Connect server.
    """
    if spark := running_session():
        yield spark
        return
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # no data goes through pandas
    builder = SparkSession.builder.appName("howdah")
    is_remote = master.startswith("sc://")
    if "PYSPARK_GATEWAY_PORT" not in os.environ and not is_remote:
        if master == SUBMITTED:
            raise HowdahError("--spark submit is for a run under spark-submit. Give a master, such as local[*].")
        _check_java()
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        log_settings = Path(__file__).with_name("log4j2.properties").as_uri()
        builder.config("spark.driver.defaultJavaOptions", f"-Dlog4j2.configurationFile={log_settings}")
        builder.config("spark.ui.showConsoleProgress", sys.stderr.isatty())
    if is_remote:
        require("grpc_status", "spark")
        _check_reachable(master, re.findall(r"^sc://\[?([^/;\[\]]+)\]?:(\d+)", master))
        builder.remote(master)
    elif master != SUBMITTED:
        _check_master(master)
        builder.master(master)
    with one_message():
        spark = builder.config(map=dict(settings or {})).getOrCreate()
    try:
        yield spark
    finally:
        with suppress(Py4JError, ConnectionError):  # if the JVM has died, the first error says more
            spark.stop()


def running_session() -> SparkSession | None:
    with suppress(PySparkException):
        return SparkSession.active()
    return None


def is_connect(spark: SparkSession) -> bool:
    return ".connect." in type(spark).__module__


_cores: WeakKeyDictionary[SparkSession, int] = WeakKeyDictionary()


def cores_of(spark: SparkSession) -> int:
    """Spark cuts a range into a partition for each, which shows through the DataFrame interface too."""
    if spark not in _cores:
        with one_message():
            _cores[spark] = spark.range(1 << 20).selectExpr("spark_partition_id()").tail(1)[0][0] + 1
    return _cores[spark]


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(os.path.join(home, "bin", "java") if home else "java"):
        raise HowdahError(
            f"Spark needs Java 17 or later, and there is none {'in JAVA_HOME' if home else 'on the PATH'}."
        )


def _check_master(master: str) -> None:
    if not re.fullmatch(r"local(\[.+\])?|local-cluster\[.+\]|yarn|k8s://.+|spark://([^,]+:\d+,?)+", master):
        raise HowdahError(
            f"--spark {master} is no master. Give local[*], spark://HOST:PORT, sc://HOST:PORT, yarn or k8s://..."
        )
    if master.startswith("spark://"):
        _check_reachable(master, re.findall(r"\[?([^,/\[\]]+)\]?:(\d+)", master))


def _check_reachable(master: str, addresses: list[tuple[str, str]]) -> None:
    """Spark itself would go on trying for a minute or more. What follows a semicolon may be a secret."""
    if addresses and not any(_answers(host, int(port)) for host, port in addresses):
        raise HowdahError(
            f"Cannot reach the Spark master {master.partition(';')[0]}. Check that it runs, and its host and port."
        )


def _answers(host: str, port: int) -> bool:
    try:
        socket.create_connection((host, port), CONNECT_SECONDS).close()
    except (OSError, OverflowError):
        return False
    return True


def for_the_driver(error: HowdahError) -> Exception:
    """An executor's error, in a form that `one_message` finds again inside Spark's trace."""
    return RuntimeError(f"howdah-error:{str(error).encode(errors='replace').hex()}")


@contextmanager
def one_message() -> Iterator[None]:
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError, EOFError) as error:
        raise HowdahError(_cause(f"{error}\n{error.__context__}")) from None


def _cause(trace: str) -> str:
    if found := re.search(r"howdah-error:([0-9a-f]+)", trace):
        return bytes.fromhex(found[1]).decode()
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, trace):
            return f"{cause.format(found[1])} Install Howdah there, and set PYSPARK_PYTHON; see docs/guides/spark.md."
    if re.search(r"OutOfMemoryError|TaskResultLost|Connection (refused|reset)|Answer from Java side is empty", trace):
        return (
            "Spark's JVM ran out of memory, or has stopped. Raise spark.driver.memory or spark.executor.memory with "
            "--spark-conf, or give more --partitions."
        )
    if found := re.search(r'details = "(.+)"', trace):  # as gRPC reports it
        return f"Spark Connect failed: {found[1][:500]}"
    lines = re.findall(r"(?m)^.*(?:Exception|Error)\b.*$", trace) or trace.splitlines()
    lines = [line for line in lines if "thrown in awaitResult" not in line] or lines  # which only wraps the cause
    return f"Spark failed: {lines[0].strip(': ')[:500]}"
