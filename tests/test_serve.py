import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

import howdah
from tests.servers import free_port, listens, wait_until


@pytest.fixture
def ask(cli):
    port = free_port()

    def request(path, body=None):
        if isinstance(body, dict):
            body = json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, {"Content-Type": "application/json"})
            answer = connection.getresponse()
            content = answer.read()
        return answer.status, json.loads(content) if "json" in answer.getheader("Content-Type") else content

    command = cli.line("serve", "base.howdah", "--port", port, "--max-request", "20KB")
    with subprocess.Popen(command, cwd=cli.folder, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: listens(port))
            request.port = port
            yield request
        finally:
            server.kill()


def test_the_answers_are_those_of_the_command(cli, ask):
    expected = cli.json("predict", "base.howdah", "--text", "refund", "--text", "zzz", "--top", "2")
    assert ask("/predict", {"texts": ["refund", "zzz"], "top": 2}) == (200, {"predictions": expected})
    assert ask("/predict", {"texts": [None, "\ud83d"]})[1]["predictions"][1]["label"] is None
    assert ask("/explain", {"text": "refund"}) == (200, *cli.json("explain", "base.howdah", "--text", "refund"))
    assert ask("/health")[1]["labels"] == ["billing", "login", "shipping"]
    assert ask("/docs")[0] == 200
    assert set(ask("/openapi.json")[1]["paths"]) == {"/predict", "/explain", "/health"}
    assert "another --port" in cli.error("serve", "base.howdah", "--port", ask.port)


def test_malformed_and_oversized_requests(ask):
    bodies = [
        "{",
        b"\xff",
        "[" * 9000,
        {"texts": "a"},
        {"texts": [1]},
        {"text": "a"},
        '{"texts": [], "threshold": NaN}',
    ]
    for body in bodies:
        assert ask("/predict", body)[0] in (400, 422), body
    assert ask("/explain", {})[0] == 422
    assert ask("/predict", {"texts": ["a" * 21_000]})[0] == 413
    assert ask("/predict", iter([b" " * 11_000] * 2))[0] == 413  # in chunks, with no length declared


def test_the_model_is_replaced_under_load_and_kept_if_the_new_one_is_damaged(cli, ask):
    def label():
        status, answer = ask("/predict", {"texts": ["refund"]})
        assert status == 200
        return answer["predictions"][0]["label"]

    def client(number):
        if number == 320:
            howdah.train(["refund", "other"], ["new", "old"]).save(cli.folder / "base.howdah")
        return label()

    with ThreadPoolExecutor(32) as pool:
        assert set(pool.map(client, range(640))) <= {"billing", "new"}
    assert label() == "new"
    (cli.folder / "base.howdah").write_bytes(b"cut")
    assert label() == "new"
    assert "damaged" in ask("/health")[1]["problem"]
