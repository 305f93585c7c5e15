"""A real standalone cluster on loopback: a master and two workers, each a process of its own."""

import json
import os
import shutil
import signal
import subprocess
import sys
import urllib.request
from contextlib import ExitStack, suppress
from pathlib import Path

import pyspark
import pytest

from howdah.spark import session
from tests.servers import free_port, listens, wait_until

SPARK_HOME = Path(pyspark.__file__).parent
SETTINGS = {"spark.executor.memory": "600m", "spark.cores.max": "2", "spark.ui.enabled": "false"}


@pytest.fixture(scope="package")
def master(tmp_path_factory):
    if not shutil.which("java"):
        pytest.skip("Java is not installed")
    port, page = free_port(), free_port()
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack:
        scala = 2.12 if pyspark.__version__.startswith("3.") else 2.13
        environment = {"SPARK_HOME": SPARK_HOME, "SPARK_LOCAL_IP": "127.0.0.1", "SPARK_SCALA_VERSION": scala}
        for name, value in {**environment, "PYSPARK_PYTHON": sys.executable}.items():
            patch.setenv(name, str(value))

        def start(role, *arguments):
            command = [SPARK_HOME / "bin/spark-class", f"org.apache.spark.deploy.{role}", "--host", "127.0.0.1"]
            quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
            process = subprocess.Popen([*command, *map(str, arguments)], start_new_session=True, **quiet)
            stack.enter_context(process)
            stack.callback(os.killpg, process.pid, signal.SIGKILL)

        def workers():
            with suppress(OSError, ValueError), urllib.request.urlopen(f"http://127.0.0.1:{page}/json/") as answer:
                return json.load(answer)["aliveworkers"]

        start("master.Master", "--port", port, "--webui-port", page)
        wait_until(lambda: workers() is not None)
        for _ in range(2):
            place = ["--work-dir", tmp_path_factory.mktemp("worker"), "--webui-port", free_port()]
            start("worker.Worker", "--cores", 2, "--memory", "2g", *place, f"spark://127.0.0.1:{port}")
        wait_until(lambda: workers() == 2)
        yield f"spark://127.0.0.1:{port}"


@pytest.fixture(scope="package")
def spark(master, request):
    if not request.config.getoption("--connect"):
        with session(master, SETTINGS) as running:
            yield running
        return
    settings = {**SETTINGS, "spark.connect.grpc.binding.address": "127.0.0.1"}
    settings["spark.connect.grpc.binding.port"] = port = free_port()
    command = [SPARK_HOME / "bin/spark-submit", "--master", master, *(f"--conf={x}={y}" for x, y in settings.items())]
    command += ["--class", "org.apache.spark.sql.connect.service.SparkConnectServer"]
    with subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True
    ) as server:
        try:
            wait_until(lambda: listens(port))
            with session(f"sc://127.0.0.1:{port}") as running:
                yield running
        finally:
            os.killpg(server.pid, signal.SIGKILL)
