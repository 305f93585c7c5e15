"""Starts Spark, and turns its failures into one message."""

import os
import re
import shutil
import socket
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from py4j.protocol import Py4JError
from pyspark.errors import PySparkException
from pyspark.sql import SparkSession

from howdah.errors import HowdahError

CONNECT_SECONDS = 5
SUBMITTED = "submit"
_CAUSES = {
    r"No module named '(howdah|numpy|pyarrow|pandas|xxhash)": "The executors' Python lacks {0}.",
    r'Cannot run program "([^"]*)"': "The executors cannot run {0}.",
    r"(Python in worker has different version[^\n]*)": "{0}",
}


@contextmanager
def session(master: str, settings: Mapping[str, str] | None = None) -> Iterator[SparkSession]:
    """A quiet session, stopped on exit. With the master `submit`, it is the one that spark-submit set up."""
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # no data goes through pandas
    builder = SparkSession.builder.appName("howdah")
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        if master == SUBMITTED:
            raise HowdahError("--spark submit is for a run under spark-submit. Give a master, such as local[*].")
        _check_java()
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        log_settings = Path(__file__).with_name("log4j2.properties").as_uri()
        builder.config("spark.driver.defaultJavaOptions", f"-Dlog4j2.configurationFile={log_settings}")
        builder.config("spark.ui.showConsoleProgress", sys.stderr.isatty())
        builder.config("spark.driver.maxResultSize", "0")  # the result is the model, which has to fit anyway
    if master != SUBMITTED:
        _check_master(master)
        builder.master(master)
    with one_message():
        spark = builder.config(map=dict(settings or {})).getOrCreate()
    try:
        yield spark
    finally:
        spark.stop()


def _check_java() -> None:
    home = os.environ.get("JAVA_HOME")
    if not shutil.which(os.path.join(home, "bin", "java") if home else "java"):
        raise HowdahError(
            f"Spark needs Java 17 or later, and there is none {'in JAVA_HOME' if home else 'on the PATH'}."
        )


def _check_master(master: str) -> None:
    if not re.fullmatch(r"local(\[.+\])?|local-cluster\[.+\]|yarn|k8s://.+|spark://([^,]+:\d+,?)+", master):
        raise HowdahError(f"--spark {master} is no master. Give local[*], spark://HOST:PORT, yarn or k8s://...")
    # Spark itself would go on trying for a minute.
    addresses = re.findall(r"\[?([^,/\[\]]+)\]?:(\d+)", master) if master.startswith("spark://") else []
    if addresses and not any(_answers(host, int(port)) for host, port in addresses):
        raise HowdahError(f"Cannot reach the Spark master {master}. Check that it runs, and its host and port.")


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
    except (PySparkException, Py4JError) as error:
        raise HowdahError(_cause(f"{error}\n{error.__context__}")) from None


def _cause(trace: str) -> str:
    if found := re.search(r"howdah-error:([0-9a-f]+)", trace):
        return bytes.fromhex(found[1]).decode()
    for pattern, cause in _CAUSES.items():
        if found := re.search(pattern, trace):
            return f"{cause.format(found[1])} Install Howdah there, and set PYSPARK_PYTHON; see docs/spark.md."
    lines = re.findall(r"(?m)^.*(?:Exception|Error)\b.*$", trace) or trace.splitlines()
    return f"Spark failed: {lines[0].strip(': ')[:500]}"
