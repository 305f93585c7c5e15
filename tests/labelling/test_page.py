"""In a real browser."""

import errno
import os

import pytest
from playwright.sync_api import expect

import howdah
from tests.labelling.conftest import save_csv, saved_rows
from tests.samples import TICKETS, payments, tickets
from tests.servers import wait_until

TRUTHS = dict(zip(*tickets(), strict=True))


@pytest.fixture
def opened(browser):
    """A page must raise no error, and ask nothing of any other address."""
    context, problems = browser.new_context(), []

    def open_page(address):
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("dialog", problems.append)
        page.on("request", lambda own: own.url.startswith((address, "blob:")) or problems.append(own.url))
        page.goto(address)
        page.wait_for_selector("#about bdi", timeout=60_000)
        return page

    yield open_page
    context.close()
    assert problems == []


def text_of(page):
    return page.text_content("#text")


def press(page, key):
    """Waits for the next text."""
    before = page.inner_text("#about")
    page.keyboard.press(key)
    expect(page.locator("#about")).not_to_have_text(before)


def give(page, label):
    """By its key if it has one, and else by typing."""
    button = page.locator(f'#choices [data-label="{label}"][aria-keyshortcuts]')
    if button.count():
        return press(page, button.get_attribute("aria-keyshortcuts"))
    page.keyboard.type(label)
    press(page, "Enter")


def give_truths(page, address, count):
    """No faster than the model learns, or the machine's load would decide which texts are asked about."""
    for _ in range(count):
        give(page, TRUTHS[text_of(page)])
        wait_until(lambda: not page.request.get(f"{address}api/status").json()["is_learning"])


def download(page, name, folder):
    page.get_by_role("link", name="Finish").click()
    with page.expect_download() as coming:
        page.get_by_role("button", name=name).click()
    coming.value.save_as(path := folder / coming.value.suggested_filename)
    return path


def test_from_nothing_to_a_model_by_keyboard_with_a_kill_on_the_way(cli, started, opened, unlabelled):
    before = unlabelled.read_bytes()
    process, address = started(unlabelled, "-o", "labels.csv")
    page = opened(address)
    give_truths(page, address, 40)
    process.kill()
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("Not saved. Howdah is not running")
    assert len(saved_rows(cli.folder / "labels.csv")) == 40

    process, address = started(unlabelled, "-o", "labels.csv")
    page = opened(address)
    expect(page.locator("#labelled")).to_contain_text("40 of")
    give_truths(page, address, 60)
    expect(page.locator("#accuracy")).to_contain_text("%")
    assert page.get_attribute("#curve polyline", "points").count(",") > 5
    model = download(page, "Download the model", cli.folder)
    table = saved_rows(download(page, "Download the filled table", cli.folder))
    process.terminate()
    assert "howdah train labels.csv --unlabelled" in process.communicate()[1]

    rows = saved_rows(cli.folder / "labels.csv")
    assert len(rows) == 100 and all(row["label"] == TRUTHS[row["text"]] for row in rows)
    cli("test", model, TICKETS / "test.jsonl", "--fail-under", 0.7)
    assert cli.json("train", "labels.csv", "-o", "m")[0]["documents"] == 100
    assert list(table[0]) == ["text", "team", "label", "probability", "label (Howdah answer)"]
    assert all(row["label"] for row in table)
    assert {row["text"] for row in table if not row["label (Howdah answer)"]} == {row["text"] for row in rows}
    assert unlabelled.read_bytes() == before


def test_skipping_undoing_and_keys(served, opened, unlabelled, tmp_path):
    page = opened(served(unlabelled, ["good", "1"]).address)
    first = text_of(page)
    press(page, "2")
    second = text_of(page)
    press(page, "ArrowRight")
    third = text_of(page)
    assert [row["label"] for row in saved_rows(tmp_path / "labels.csv")] == ["good", ""]
    press(page, "ArrowLeft")
    assert text_of(page) == second
    press(page, "Control+z")
    assert (text_of(page), saved_rows(tmp_path / "labels.csv")) == (first, [])
    press(page, "1")
    assert text_of(page) == third
    page.keyboard.type("/2fa")
    press(page, "Enter")
    assert [row["label"] for row in saved_rows(tmp_path / "labels.csv")] == ["1", "2fa"]
    press(page, "ArrowLeft")
    expect(page.locator("#counts button")).to_have_count(2)


def test_several_labels(served, opened, unlabelled, tmp_path):
    page = opened(served(unlabelled, ["a", "b"], multi_label=True).address)
    page.keyboard.type("12x, y")
    page.keyboard.press("Enter")
    expect(page.locator('#choices [aria-pressed="true"]')).to_have_count(3)
    press(page, "Enter")
    page.keyboard.type("121")
    press(page, "Enter")
    page.get_by_role("button", name="No label applies").click()
    expect(page.locator("#labelled")).to_contain_text("3 of")
    batches = howdah.read(tmp_path / "labels.csv").batches(howdah.documents.corpus.Request(multi_label=True))
    assert next(batches).labels.to_pylist() == [["a", "b", "x, y"], ["b"], []]


def test_reviewing_finding_renaming_and_explaining(served, opened, tmp_path):
    texts, labels = tickets()
    wrong = next(row for row in range(300) if "parcel" in texts[row] and labels[row] == "shipping")
    cells = ["billing" if row == wrong else own if row < 300 else "" for row, own in enumerate(labels)]
    page = opened(served(save_csv(tmp_path / "in.csv", [["text", "label"], *zip(texts, cells, strict=True)])).address)

    def label_of(text):
        return {row["text"]: row["label"] for row in saved_rows(tmp_path / "labels.csv")}[text]

    page.keyboard.press("?")
    expect(page.locator("#text mark").first).to_be_visible()
    page.get_by_role("link", name="Review").click()
    suspect = page.locator("#review-view li.suspect", has_text=texts[wrong])
    suspect.get_by_role("button", name="The model would say shipping").click()
    expect(suspect).to_have_count(0)
    assert label_of(texts[wrong]) == "shipping"

    page.get_by_role("link", name="Find").click()
    page.get_by_label("Search the unlabelled texts").fill(texts[350].upper())
    expect(page.locator("#find-view li")).to_have_count(1)
    page.locator("#find-view").get_by_role("button", name="Label", exact=True).click()
    expect(page.locator("#text")).to_have_text(texts[350])
    give(page, "rare")
    expect(page.locator("#find-view")).to_be_visible()

    for old, new, button in [("rare", "seldom", "Rename"), ("seldom", "Billing", "Join")]:
        page.locator("#counts button", has_text=old).click()
        page.get_by_label("The new name").fill(new)
        page.locator("dialog").get_by_role("button", name=button).click()
        expect(page.locator("#counts button", has_text=old)).to_have_count(0)
        assert label_of(texts[350]) == new.lower()


def test_two_tabs_get_different_texts(served, opened, unlabelled, tmp_path):
    address = served(unlabelled, ["a", "b"]).address
    tabs, expected = [opened(address), opened(address)], []
    for _ in range(5):
        for tab, key, label in zip(tabs, "12", "ab", strict=True):
            expected.append((text_of(tab), label))
            press(tab, key)
    assert [(row["text"], row["label"]) for row in saved_rows(tmp_path / "labels.csv")] == expected


def test_a_full_disk_is_shown_and_nothing_moves(served, opened, unlabelled, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    page = opened(served(unlabelled, ["a", "b"]).address)
    press(page, "1")
    text = text_of(page)
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        page.keyboard.press("2")
        expect(page.get_by_role("alert")).to_contain_text("No space left")
    assert (text_of(page), len(saved_rows(tmp_path / "labels.csv"))) == (text, 1)
    expect(page.locator("#labelled")).to_contain_text("1 of")
    press(page, "2")
    expect(page.get_by_role("alert")).to_be_hidden()


def test_it_shows_that_learning_has_failed(served, opened, unlabelled):
    page = opened(served(unlabelled, ["a", "b"]).address)
    failed = {"stage": "failed", "problem": "Howdah cannot go on learning", "rows": 420}
    page.route("**/api/status", lambda route: route.fulfill(json=failed))
    expect(page.get_by_role("alert")).to_contain_text(failed["problem"])
    expect(page.locator("#choices button")).to_have_count(2)


def test_texts_and_labels_stay_text_and_fit_a_narrow_window(served, opened, tmp_path):
    markup = "<img src=x onerror=alert(1)>"
    texts = [f"{markup} one", "مرحبا، أين طلبي؟", "x" * 30_000, f"=1+1 {markup}"]
    page = opened(served(save_csv(tmp_path / "in.csv", [["text"], *zip(texts)])).address)
    page.set_viewport_size({"width": 340, "height": 700})
    for label in (markup, "=cmd", "y" * 200, "شحن"):
        direction = page.evaluate("getComputedStyle(document.getElementById('text')).direction")
        assert (direction == "rtl") == (text_of(page) == texts[1])
        page.fill("#search", label)
        page.keyboard.press("Enter")
        expect(page.locator("#counts")).to_contain_text(label)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("#all-done")).to_be_visible()
    page.get_by_role("link", name="Review").click()
    expect(page.locator("#review-view li")).to_have_count(4)
    assert page.locator("img").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert "'=cmd" in [row["label"] for row in saved_rows(tmp_path / "labels.csv")]
    assert "=cmd" in howdah.train(howdah.read(tmp_path / "labels.csv")).labels
    for control in page.locator("button:visible, input:visible, select:visible").all():
        assert '"' in control.aria_snapshot()  # it has a name


def test_a_double_click_answers_once_and_a_label_can_be_left_as_it_is(served, opened, unlabelled, tmp_path):
    page = opened(served(unlabelled, ["a", "b"]).address)
    page.dblclick('#choices [data-label="a"]', delay=40)
    page.get_by_role("link", name="Review").click()
    page.get_by_role("button", name="Change").click()
    expect(page.locator("#skip")).to_contain_text("Leave as it is")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#review-view")).to_be_visible()
    assert [row["label"] for row in saved_rows(tmp_path / "labels.csv")] == ["a"]


def test_fields_are_shown_learned_and_saved(served, opened, tmp_path):
    rows, _ = payments(300)
    source = save_csv(tmp_path / "in.csv", [["text", "amount"], *([row["text"], row["amount"]] for row in rows)])
    page = opened(served(source, ["in", "out"], fields=["amount"]).address)
    for _ in range(40):
        press(page, "2" if page.inner_text("#fields dd").startswith("-") else "1")
    model = howdah.load(download(page, "Download the model", tmp_path))
    table = saved_rows(download(page, "Download the filled table", tmp_path))
    assert sum((row["label"] == "out") == row["amount"].startswith("-") for row in table) > 290
    again = howdah.train(howdah.read(tmp_path / "labels.csv"), fields=["amount"], unlabelled=howdah.read(source))
    assert again.predict(rows) == model.predict(rows)
