"""Runs each page's `sh` and `python` blocks, in order, in a folder that holds the examples.

An `output` block after one of those must be among what it prints. In it, … stands for anything.
"""

import csv
import gzip
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from tests.samples import ROOT, TICKETS, tickets, write_jsonl
from tests.servers import free_port

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```(?:\n\n```output\n(.*?)^```)?", re.MULTILINE | re.DOTALL)
# A download is stood in for by a local copy. Installing, and the tests themselves, are the business of .ci/run.
DOWNLOADS = {
    "20newsgroups.md": ("20news-bydate.tar.gz", "20news-bydate.tar.gz"),
    "wikipedia.md": ("wikipedia/enwiki-excerpt-multistream.xml.bz2", "dump.xml.bz2"),
}
NOT_RUN = re.compile(r"^(make |source |curl .*https://).*$", re.MULTILINE)


def bring_a_crawl(folder):
    """The README speaks of the reader's own files."""
    texts, labels = tickets()
    for name in ("good", "bad"):
        own = [text for text, label in zip(texts, labels, strict=True) if (label == "billing") == (name == "good")]
        write_jsonl(folder / f"{name}.jsonl", own, [None] * len(own))
    (folder / "crawl").mkdir()
    (folder / "crawl/part-0.jsonl.gz").write_bytes(gzip.compress((TICKETS / "test.jsonl").read_bytes()))


def fill_in_the_sheets(folder):
    """Does what the reader is asked to do between two blocks."""
    truth = dict(zip(*tickets(), strict=True))
    for path in filter(Path.exists, (folder / "to-label.csv", folder / "second.csv")):
        with path.open(encoding="utf-8-sig", newline="") as file:
            header, *rows = csv.reader(file)
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *([id, text, truth[text], *rest] for id, text, _, *rest in rows)])


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_code_on_a_page_runs(page, tmp_path, request):
    if page.name == "spark.md" and not shutil.which("java"):
        pytest.skip("Java is not installed")
    if page.name == "encoder.md":
        request.getfixturevalue("encoder")
    if page.name == "README.md":
        bring_a_crawl(tmp_path)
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
        pattern = ".*".join(re.escape(" ".join(piece.split())) for piece in output.split("…"))
        assert re.search(pattern, " ".join(printed.read_text().split())), output
        fill_in_the_sheets(tmp_path)


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_the_links_on_a_page_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\((?!https://)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / link if link else page
        assert target.exists(), link
        assert not anchor or anchor in anchors_of(target), f"{link}#{anchor}"


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[^)#]+\.md)", PAGES[0].read_text()))
    assert listed == {page.relative_to(ROOT).as_posix() for page in PAGES[1:]}
