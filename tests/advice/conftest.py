import pytest

from tests.advice.shell import Shell


@pytest.fixture
def run(tmp_path, base_model, monkeypatch, capsys):
    return Shell(tmp_path, base_model, monkeypatch, capsys)
