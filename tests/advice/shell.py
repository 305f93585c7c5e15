import os
import shlex
from pathlib import Path
from unittest.mock import patch

from howdah.cli.app import app
from tests.samples import LABELS, TEXTS, write_jsonl


class Shell:
    """Runs a line of `howdah` in this process, beside base.jsonl and base.howdah. Gives all that it printed."""

    def __init__(self, folder, model, monkeypatch, capsys):
        monkeypatch.chdir(folder)
        self.capsys = capsys
        write_jsonl(Path("base.jsonl"), TEXTS, LABELS)
        model.save("base.howdah")

    def __call__(self, line):
        self.capsys.readouterr()
        with patch.dict(os.environ):  # --encoder sets a variable
            app.main(shlex.split(line), "howdah", standalone_mode=False)
        return "".join(self.capsys.readouterr())
