import json
import socket
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import howdah
from howdah.operations.label import rows as input_rows
from howdah.operations.label.saving import Record, opened_sheet
from howdah.settings import Settings
from tests.advice.messages import says
from tests.labelling.conftest import save_csv, saved_rows
from tests.samples import rows_of, tickets, topic_corpus, write_jsonl
from tests.servers import wait_until
from tests.workbooks import by_xlsxwriter, parts_of, rows_in, save_rows


def test_only_the_page_itself_gets_in(served, unlabelled):
    client = served(unlabelled)
    address = urlsplit(client.address)
    assert address.hostname == "127.0.0.1"
    for url in (client.address, f"{client.address}api/status"):
        assert client.send("GET", url, Origin=f"http://{address.netloc}").status == 200
        assert client.send("GET", url, Host="localhost:1234").status == 200
        for headers in ({"Host": "example.org"}, {"Origin": "http://localhost:1"}, {"Sec-Fetch-Site": "cross-site"}):
            assert client.send("GET", url, **headers).status == 403
    for path in ("/", "/api/status", address.path[:-2] + "/api/status", "/docs"):
        refusal = client.send("GET", f"http://{address.netloc}{path}")
        assert refusal.status == 403
        says("Open the address that").check(refusal.read().decode())
    assert "default-src 'self'" in client.send("GET", client.address).headers["Content-Security-Policy"]


def test_answers_from_many_tabs_are_all_kept(served, unlabelled, tmp_path):
    client = served(unlabelled)

    def tab(name):
        cards = [(card := client.next(), client.answer(card, [name]))[0] for _ in range(20)]
        return [(name, card["text"]) for card in cards]

    with ThreadPoolExecutor(4) as pool:
        expected = [row for rows in pool.map(tab, "abcd") for row in rows]
    assert sorted(rows_of(tmp_path / "labels.csv")) == sorted(expected)


def test_an_answer_does_not_overwrite_one_that_it_has_not_seen(served, unlabelled):
    client = served(unlabelled)
    client.answer(card := client.next(), ["a"])
    with pytest.raises(howdah.HowdahError, match="another tab"):
        client.answer(card, ["b"])
    assert client.answer(client("GET", f"texts/{card['key']}"), ["b"]) == ["b"]


def test_every_text_comes_once(served, tmp_path):
    texts = ["refund my card", "refund my card", "Refund my card!", "?!", "", "late parcel"]
    client, seen = served(save_csv(tmp_path / "in.csv", [["text", "id"], *zip(texts, "abcdef", strict=True)])), []
    while card := client.next():
        seen.append(card["id"])
        client.answer(card, [card["id"]])
    assert sorted(seen) == list("acdf")


def test_a_restart_keeps_changes_to_the_inputs_labels_and_draws_the_curve_again(served, tmp_path):
    texts, labels = topic_corpus(400)
    source = save_csv(tmp_path / "in.csv", [["text", "label"], *zip(texts, labels[:200] + [""] * 200, strict=True)])
    client = served(source)
    client("POST", "rename", {"old": "topic0", "new": "first"})
    skipped = client.next()
    client.answer(skipped, "skipped")
    client = served(source, ["First", "other"])
    status = client("GET", "status")
    counts = {own["name"]: own["count"] for own in status["labels"]}
    assert (counts["first"], counts["other"], len(counts)) == (labels[:200].count("topic0"), 0, 5)
    assert (status["labelled"], status["skipped"]) == (200, 1)
    assert client("GET", "unlabelled")["total"] == 199
    wait_until(lambda: len(client("GET", "status")["curve"]) == 8)
    table = saved_rows(client.download("table", tmp_path))
    assert [row["label"] for row in table[:200]] == [own.replace("topic0", "first") for own in labels[:200]]


def test_the_model_is_the_one_that_train_makes(served, unlabelled, tmp_path):
    client, truths = served(unlabelled), dict(zip(*tickets(), strict=True))
    for _ in range(60):
        client.answer(card := client.next(), [truths[card["text"]]])
    trained = howdah.train(howdah.read(tmp_path / "labels.csv"), unlabelled=howdah.read(unlabelled))
    assert client.download("model", tmp_path).read_bytes() == trained.to_bytes()


def two_answers(client):
    for query, label in (("refund", "money"), ("parcel", "post")):
        client.answer(client("GET", f"unlabelled?query={query}")["rows"][0], [label])


def test_a_workbook_comes_back_whole(served, tmp_path):
    by_xlsxwriter(source := tmp_path / "in.xlsx")
    two_answers(client := served(source, inside="Tickets"))
    table = client.download("table", tmp_path)
    assert list(parts_of(table)) == list(parts_of(source))
    assert [label for label, _ in rows_of(table, inside="Tickets")] == ["billing", "shipping", "money", "post"]


def test_a_workbook_without_labels_gets_a_column(served, tmp_path):
    two_answers(client := served(save_rows(tmp_path / "in.xlsx", [["text"], ["refund"], ["parcel"], ["my parcel"]])))
    rows = rows_in(client.download("table", tmp_path))
    assert [row[1::2] for row in rows] == [
        ["label", "label (Howdah answer)"],
        ["money", None],
        ["post", None],
        ["post"] * 2,
    ]


@pytest.mark.parametrize("name, content", [("in.jsonl", '{{"text": "{}", "n": 1, "m": 2}}\n'), ("in.txt", "{}\n")])
def test_other_inputs_come_back_as_tables(served, saved, tmp_path, name, content):
    source = saved("".join(map(content.format, ["refund", "parcel", "my parcel"])), name)
    two_answers(client := served(source, format="lines" if name == "in.txt" else None))
    table = client.download("table", tmp_path)
    assert rows_of(table) == [("money", "refund"), ("post", "parcel")]
    last = saved_rows(table)[-1] if name == "in.txt" else json.loads(table.read_text().splitlines()[-1])
    assert (last["label"], last.get("n", 1)) == ("post", 1)


odd_texts = st.text(st.sampled_from("ab=@'\",;|\t\n\r é"), min_size=1, max_size=8).filter(str.strip)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(
        odd_texts.map(lambda text: f"{text.strip()}x"), st.sampled_from([None, ("a",), ("=b, c",)]), max_size=5
    ),
    st.booleans(),
    st.sampled_from(["csv", "tsv"]),
)
def test_a_sheet_is_read_back_as_it_was_saved(tmp_path_factory, answers, multi_label, suffix):
    path = tmp_path_factory.mktemp("sheet") / f"labels.{suffix}"
    keys = input_rows.keys_of(howdah.arrow.array(list(answers), "large_string")).tolist()
    records = {key: Record("7", *answer) for key, answer in zip(keys, answers.items(), strict=True)}
    with opened_sheet(path, Settings(multi_label=multi_label)) as sheet:
        sheet.change(records)
    with opened_sheet(path, Settings(multi_label=multi_label)) as sheet:
        assert {key: own.labels for key, own in sheet.records.items()} == {
            key: own.labels for key, own in records.items()
        }


@pytest.mark.posix
def test_a_second_process_on_the_same_output_stops(cli, started, unlabelled):
    process, _ = started(unlabelled, "-o", "labels.csv")
    says("Go on in its page").check(cli.error("label", unlabelled, "-o", "./labels.csv"))
    process.terminate()
    process.wait()
    process, address = started(unlabelled, "-o", "labels.csv")
    assert address.startswith("http")
    says("Each answer is saved").check("".join(process.stderr.readline() for _ in range(3)))
    process.terminate()
    says("To make a model, run this").check(process.communicate()[1])
    assert not list(cli.folder.glob(".*"))


def test_no_other_file_is_overwritten(served, unlabelled, saved):
    with pytest.raises(howdah.HowdahError, match="also an input"):
        served(unlabelled, output=unlabelled.name)
    for content in ("text,label\nmine,a\n", "id,text,label,suggested,probability,note\n1,mine,a,,,x\n", "text,label\n"):
        path = saved(content)
        with pytest.raises(howdah.HowdahError, match="is no file that"):
            served(unlabelled, output=path.name)
        assert path.read_text() == content
    with says("is no file that `howdah label` wrote"):
        served(unlabelled, output=path.name)
    with says("The labels are saved as CSV"):
        served(unlabelled, output="labels.xlsx")
    assert served(unlabelled, output="labels.csv").next()


def test_changes_by_another_program_are_kept(served, unlabelled, tmp_path):
    client = served(unlabelled)
    client.answer(client.next(), ["first"])
    (path := tmp_path / "labels.csv").write_bytes(path.read_bytes().replace(b",first,", b",changed,"))
    with says("Another program has changed"):
        client.answer(client.next(), ["second"])
    client = served(unlabelled)
    client.answer(client.next(), ["second"])
    assert [label for label, _ in rows_of(path)] == ["changed", "second"]


def test_labels_that_train_would_refuse_are_refused(served, unlabelled):
    client = served(unlabelled, ["a", "b"])
    card = client.next()
    with says("would look like several"):
        client.answer(card, ["a|b"])
    with says("A text has one label"):
        client.answer(card, ["a", "b"])
    with pytest.raises(howdah.HowdahError, match="cannot be a label"):
        client.answer(card, [" "])
    assert client.answer(card, [" A "]) == ["a"]
    client = served(unlabelled, multi_label=True)
    assert client.answer(client.next(), ["b", "a"]) == ["a", "b"]


def test_inputs_that_the_page_cannot_take(cli, served, unlabelled, monkeypatch, tmp_path):
    says("an input that it can read again").check(cli.error("label", "-", "-o", "labels.csv", input="text\nrefund\n"))
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "another --port" in cli.error("label", unlabelled, "-o", "labels.csv", "--port", taken.getsockname()[1])
    monkeypatch.setattr(input_rows, "MAX_BYTES_TO_LABEL", 10_000)
    with says("for the page. Give it a part"):
        served(unlabelled)
    assert served(write_jsonl(tmp_path / "part.jsonl", ["refund", "parcel"], [None, None])).next()


def test_a_restart_must_fit_the_output(served, unlabelled, saved):
    client = served(unlabelled, multi_label=True)
    client.answer(client.next(), ["a", "b"])
    with says("Go on with --multi-label"):
        served(unlabelled)
    assert served(unlabelled, multi_label=True)("GET", "status")["labelled"] == 1
    with says("Give this input another -o"):
        served(saved("text\nsomething else\n"), multi_label=True)
    assert served(saved("text\nsomething else\n"), output="other.csv").next()


def test_texts_without_words_can_be_labelled(served, saved):
    client = served(saved("text\n!!!\n???\n...\n"))
    for label in "ab":
        client.answer(client.next(), [label])
    assert client.session.latest_model() is None
    assert client.next()


def test_a_text_gets_no_guess_from_a_model_that_has_learned_it(served, unlabelled):
    client, truths = served(unlabelled), dict(zip(*tickets(), strict=True))
    for _ in range(20):
        client.answer(card := client.next(), [truths[card["text"]]])
    client.answer(card := client.next(), ["odd"])
    client.session.latest_model()
    card = client("GET", f"texts/{card['key']}")
    assert card["guesses"] == []
    client.answer(card, None)
    guesses = [guess["label"] for guess in client("GET", f"texts/{card['key']}")["guesses"]]
    assert guesses and "odd" not in guesses
