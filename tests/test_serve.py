import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import pytest

import howdah
from tests.servers import free_port, listens, wait_until


@pytest.fixture
def ask(cli, request):
    port, workers = free_port(), getattr(request, "param", 1)

    def request(path, body=None):
        if isinstance(body, dict):
            body = json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, {"Content-Type": "application/json"})
            answer = connection.getresponse()
            content = answer.read()
        return answer.status, json.loads(content) if "json" in answer.getheader("Content-Type") else content

    command = cli.line("serve", "base.howdah", "--port", port, "--max-request", "20KB", "--workers", workers)
    with (cli.folder / "log").open("w") as log, subprocess.Popen(command, cwd=cli.folder, stderr=log) as server:
        try:
            wait_until(lambda: listens(port))
            request.port = port
            yield request
        finally:
            server.terminate()


def test_the_answers_are_those_of_the_command(cli, ask):
    expected = cli.json("predict", "base.howdah", "--text", "refund", "--text", "zzz", "--top", "2")
    assert ask("/predict", {"texts": ["refund", "zzz"], "top": 2}) == (200, {"predictions": expected})
    assert ask("/predict", {"texts": [None, "\ud83d"]})[1]["predictions"][1]["label"] is None
    assert ask("/explain", {"text": "refund"}) == (200, *cli.json("explain", "base.howdah", "--text", "refund"))
    assert ask("/health")[1]["labels"] == ["billing", "login", "shipping"]
    assert ask("/docs")[0] == 200
    assert set(ask("/openapi.json")[1]["paths"]) == {"/predict", "/explain", "/health", "/metrics"}
    assert "another --port" in cli.error("serve", "base.howdah", "--port", ask.port)


def test_malformed_and_oversized_requests(ask):
    bodies = [
        "{",
        b"\xff",
        "[" * 9000,
        {"texts": "a"},
        {"texts": [1]},
        {"text": "a", "texts": []},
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


@pytest.mark.parametrize("ask", [1, 2], indirect=True)
def test_workers_follow_the_file_and_are_monitored(cli, ask):
    def label(number):
        if number == 30:
            howdah.train(["secret", "other"], ["new", "old"]).save(cli.folder / "base.howdah")
        return ask("/predict", {"text": "secret refund"})[1]["label"]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(label, range(100))) <= {"billing", "new"}
    wait_until(lambda: label(0) == "new", 5)
    ask("/secret?secret")
    counted = re.search(rb'howdah_requests_total\{route="/predict",status="200"\} (\d+)', ask("/metrics")[1])
    assert int(counted[1]) >= 100
    log = (cli.folder / "log").read_text()
    assert log.count("/predict 200") >= 100 and "secret" not in log


def test_a_wrong_body_is_named(ask):
    assert "900 keys" in str(ask("/predict", dict.fromkeys(map(str, range(900)), 1))[1])
    with closing(HTTPConnection("127.0.0.1", ask.port)) as connection:
        connection.request("POST", "/predict", '{"text": "a"}')
        assert b"Content-Type" in connection.getresponse().read()
