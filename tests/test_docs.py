"""Runs each page's `sh` and `python` blocks, in order, in a folder that holds the examples.

An `output` block after one of those must be among what it prints.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.samples import ROOT
from tests.servers import free_port

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```(?:\n\n```output\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
# A download is stood in for by a local copy. Installing, and the tests themselves, are the business of .ci/run.
DOWNLOADS = {
    "20newsgroups.md": ("20news-bydate.tar.gz", "20news-bydate.tar.gz"),
    "wikipedia.md": ("wikipedia/enwiki-excerpt-multistream.xml.bz2", "dump.xml.bz2"),
}
NOT_RUN = re.compile(r"^(make |curl .*https://).*$", re.MULTILINE)


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, request):
    if page.name == "spark.md" and not shutil.which("java"):
        pytest.skip("Java is not installed")
    if page.name == "encoder.md":
        request.getfixturevalue("encoder")
    if page.name in DOWNLOADS:
        source, name = DOWNLOADS[page.name]
        (tmp_path / name).symlink_to(request.getfixturevalue("data") / source)
    for folder in ("examples", "tests"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = {**os.environ, "PATH": path, "SPARK_LOCAL_IP": "127.0.0.1"}
    for language, code, output in BLOCK.findall(page.read_text().replace("8000", str(free_port()))):
        command = ["bash", "-ec", NOT_RUN.sub("", code)] if language == "sh" else [sys.executable, "-c", code]
        printed = tmp_path / "printed.txt"
        with (
            printed.open("w") as file,
            subprocess.Popen(command, cwd=tmp_path, env=environment, stdout=file, start_new_session=True) as process,
        ):
            try:
                assert process.wait(300) == 0, code
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGKILL)
        assert " ".join(output.split()) in " ".join(printed.read_text().split())


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_on_a_page_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https://)([^)#]+)", page.read_text()):
        assert (page.parent / link).exists(), link
