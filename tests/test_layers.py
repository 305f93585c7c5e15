"""The lint on imports must be able to fail."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.samples import ROOT


@pytest.mark.parametrize(
    ("module", "line"),
    [
        ("learning/features.py", "def lazily():\n    import howdah.core.state"),
        ("learning/weigh/rows.py", "if False:\n    import howdah.learning.weigh.weighted"),
        ("learning/features.py", ""),
    ],
    ids=["upward", "circle", "sound"],
)
def test_an_import_the_wrong_way_fails_the_lint(tmp_path, module, line):
    shutil.copytree(ROOT / "src/howdah", tmp_path / "howdah", ignore=shutil.ignore_patterns("*.so", "__pycache__"))
    with open(tmp_path / "howdah" / module, "a") as file:
        print(line, file=file)
    command = [Path(sys.executable).with_name("lint-imports"), "--no-cache", "--config", ROOT / "pyproject.toml"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "BROKEN" in done.stdout) == (bool(line), bool(line)), done.stdout
