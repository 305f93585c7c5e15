import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import howdah
from howdah.encoder.hub import from_hub
from tests.samples import LABELS, TEXTS, write_jsonl

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")
    parser.addoption("--connect", action="store_true", help="reach Spark through a Connect server")


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("Windows lacks what it needs")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and item.config.getoption("--no-skips"):
        report.outcome = "failed"
    return report


@pytest.fixture(scope="session")
def data():
    if "HOWDAH_DATA" not in os.environ:
        pytest.skip("HOWDAH_DATA does not name a folder of real corpora")
    return Path(os.environ["HOWDAH_DATA"])


@pytest.fixture(scope="session")
def encoder():
    """The folder of a small pretrained one."""
    try:
        return from_hub("Xenova/all-MiniLM-L6-v2", None, "").folder
    except howdah.HowdahError as error:
        pytest.skip(str(error))


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="session")
def base_model():
    return howdah.train(TEXTS, LABELS)


class Command:
    """Runs `howdah` as a user does, in a folder of its own."""

    def __init__(self, folder):
        self.folder = folder

    def line(self, *arguments):
        return [sys.executable, "-m", "howdah", *map(str, arguments)]

    def run(self, *arguments, **options):
        options.setdefault("input", "")
        return subprocess.run(self.line(*arguments), cwd=self.folder, capture_output=True, text=True, **options)

    def __call__(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def json(self, *arguments, **options):
        return [json.loads(line) for line in self(*arguments, "--json", **options).splitlines()]

    def error(self, *arguments, **options):
        done = self.run(*arguments, **options)
        assert done.returncode > 0
        assert "Traceback" not in done.stderr
        return done.stderr


@pytest.fixture
def cli(tmp_path, base_model):
    """The command, beside base.jsonl and base.howdah."""
    write_jsonl(tmp_path / "base.jsonl", TEXTS, LABELS)
    base_model.save(tmp_path / "base.howdah")
    return Command(tmp_path)


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save
