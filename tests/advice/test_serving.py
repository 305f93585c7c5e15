"""Advice from `howdah serve`."""

import subprocess
from contextlib import closing
from http.client import HTTPConnection

import pytest

import howdah
from tests.advice.messages import cases, says
from tests.conftest import Command
from tests.test_serve import serving


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, names = tmp_path_factory.mktemp("served"), [f"w{number}" for number in range(300)]
    howdah.train(names, names).save(folder / "base.howdah")
    return folder


@pytest.fixture(scope="module")
def ask(folder):
    with serving(Command(folder), 1, subprocess.DEVNULL) as ask:
        yield ask


@cases(
    "body, refusal, mended",
    [
        ({"text": "w1", "texts": ["w1"]}, says("Send either"), {"texts": ["w1"]}),
        ({"texts": ["w1"] * 5000}, says("The request is over the limit"), {"texts": ["w1"] * 100}),
        ({"texts": [""] * 4000, "scores": True}, says("The answer would hold"), {"texts": ["w1"], "scores": True}),
    ],
)
def test_another_body_cures_it(ask, body, refusal, mended):
    refusal.check(str(ask("/predict", body)[1]))
    assert ask("/predict", mended)[1]["predictions"][0]["label"] == "w1"


def test_the_header_is_sent(ask):
    with closing(HTTPConnection("127.0.0.1", ask.port)) as connection:
        connection.request("POST", "/predict", '{"text": "w1"}')
        says("Send JSON").check(connection.getresponse().read().decode())
    assert ask("/predict", '{"text": "w1"}')[1]["label"] == "w1"


def test_another_port_is_chosen(ask, folder):
    says("Cannot listen on", detail="another --port").check(
        Command(folder).error("serve", "base.howdah", "--port", ask.port)
    )
    with serving(Command(folder), 1, subprocess.DEVNULL) as second:
        assert second("/predict", {"text": "w1"})[1]["label"] == "w1"
