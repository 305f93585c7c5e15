import json
import os
import re
import signal
import socket
import subprocess
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path

import pytest

import howdah
from tests.samples import payments
from tests.servers import free_port, listens, wait_until


@contextmanager
def serving(cli, workers, log):
    port = free_port()

    def request(path, body=None):
        if isinstance(body, dict):
            body = json.dumps(body)
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            connection.request("GET" if body is None else "POST", path, body, {"Content-Type": "application/json"})
            answer = connection.getresponse()
            content = answer.read()
        return answer.status, json.loads(content) if "json" in answer.getheader("Content-Type") else content

    command = cli.line("serve", "base.howdah", "--port", port, "--max-request", "20KB", "--workers", workers)
    with subprocess.Popen(command, cwd=cli.folder, stderr=log) as server:
        try:
            wait_until(lambda: listens(port))
            request.port, request.server = port, server
            yield request
        finally:
            server.terminate()


@pytest.fixture
def ask(cli, request):
    with (cli.folder / "log").open("w") as log, serving(cli, getattr(request, "param", 1), log) as ask:
        yield ask


def test_the_answers_are_those_of_the_command(cli, ask):
    expected = cli.json("predict", "base.howdah", "--text", "refund", "--text", "zzz", "--top", "2")
    assert ask("/predict", {"texts": ["refund", "zzz"], "top": 2}) == (200, {"predictions": expected})
    assert ask("/predict", {"texts": [None, "\ud83d"]})[1]["predictions"][1]["label"] is None
    assert ask("/explain", {"text": "refund"}) == (200, *cli.json("explain", "base.howdah", "--text", "refund"))
    assert ask("/health")[1]["labels"] == ["billing", "login", "shipping"]
    assert ask("/docs")[0] == 200
    assert set(ask("/openapi.json")[1]["paths"]) == {"/predict", "/explain", "/health", "/metrics"}
    assert "another --port" in cli.error("serve", "base.howdah", "--port", ask.port)


def test_records_are_answered_by_their_fields(cli):
    model = howdah.train(*payments(600), fields=["amount"])
    model.save(cli.folder / "base.howdah")
    records = [{"text": "card payment", "amount": 3000}, {"text": "card payment", "amount": "(3,000.00)"}]
    with (cli.folder / "log").open("w") as log, serving(cli, 1, log) as ask:
        assert [own["label"] for own in ask("/predict", {"records": records})[1]["predictions"]] == ["salary", "large"]
        assert ask("/predict", {"record": records[0]})[1]["label"] == "salary"
        assert ask("/predict", {"text": "card payment"})[1]["probability"] < 0.6
        assert ask("/explain", {"record": records[0]}) == (200, model.explain(records[0]).summary())
        status, answer = ask("/predict", {"record": {"text": "card payment"}})
        assert 400 <= status < 500
        assert "'amount' is not among the columns" in str(answer)
        assert ask("/predict", {"text": "card payment", "record": records[0]})[0] == 422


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
    wait_until(lambda: (cli.folder / "log").read_text().count("/predict 200") >= 100, 5)
    assert "secret" not in (cli.folder / "log").read_text()


def test_a_wrong_body_is_named(ask):
    assert "900 keys" in str(ask("/predict", dict.fromkeys(map(str, range(900)), 1))[1])
    with closing(HTTPConnection("127.0.0.1", ask.port)) as connection:
        connection.request("POST", "/predict", '{"text": "a"}')
        assert b"Content-Type" in connection.getresponse().read()


@pytest.mark.parametrize("ask", [1, 2], indirect=True)
def test_answers_are_counted_by_label_and_probability(cli, ask):
    texts = ["refund", "refund", "parcel refund password", "zzz"]
    rows = ask("/predict", {"texts": texts})[1]["predictions"][:3]
    bands = [max(start for start in (0, 0.5, 0.8, 0.95) if start <= row["probability"]) for row in rows]
    expected = Counter((row["label"], str(band)) for row, band in zip(rows, bands, strict=True))
    page = ask("/metrics")[1].decode()
    found = re.findall(r'howdah_answers_total\{label="(.*)",probability_from="(.*)"\} (\d+)', page)
    assert {(label, band): int(count) for label, band, count in found} == expected
    assert "howdah_unknown_texts_total 1.0" in page


@pytest.mark.parametrize("workers", [1, 2])
@pytest.mark.posix
def test_it_answers_and_stops_though_nobody_reads_its_log_and_an_upload_stalls(cli, workers):
    import fcntl

    with serving(cli, workers, subprocess.PIPE) as ask:
        fcntl.fcntl(ask.server.stderr, fcntl.F_SETPIPE_SZ, 4096)  # a hundred lines
        assert {ask("/predict", {"text": "refund"})[0] for _ in range(300)} == {200}
        with socket.create_connection(("127.0.0.1", ask.port)) as stalled:
            stalled.sendall(b"POST /predict HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{")
            ask("/health")
            ask.server.terminate()
            assert ask.server.wait(60) == 128 + signal.SIGTERM


@pytest.mark.parametrize("ask", [2], indirect=True)
@pytest.mark.posix
def test_new_workers_go_on_with_the_old_model_if_the_file_is_damaged(cli, ask):
    def workers():
        children = Path(f"/proc/{ask.server.pid}/task/{ask.server.pid}/children").read_text().split()
        return [int(child) for child in children if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()]

    assert ask("/health")[1]["problem"] is None
    (cli.folder / "base.howdah").write_bytes(b"cut")
    first_workers = workers()
    assert len(first_workers) == 2
    for worker in first_workers:
        os.kill(worker, signal.SIGKILL)
    wait_until(lambda: (cli.folder / "log").read_text().count("stays in use") >= 2, 60)
    assert ask("/predict", {"text": "refund"})[1]["label"] == "billing"
    assert "damaged" in ask("/health")[1]["problem"]
