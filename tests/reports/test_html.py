import pytest

import howdah
from tests.samples import random_corpus


@pytest.fixture
def opened(browser, tmp_path):
    """Opens a report offline. It must ask for nothing and raise no error."""
    page, problems = browser.new_page(offline=True), []
    page.on("pageerror", problems.append)
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request.url))

    def open_report(model, texts, labels):
        evaluation = model.evaluate(texts, labels, report=tmp_path / "report.html")
        page.goto((tmp_path / "report.html").as_uri())
        return page, evaluation

    yield open_report
    assert problems == []


@pytest.mark.parametrize("labels", [2, 20, 150])
def test_cells_open_examples_and_the_table_sorts(opened, labels):
    model = howdah.train(*random_corpus(2000, labels=labels))
    page, evaluation = opened(model, *random_corpus(600, labels=labels, seed=1))
    assert f"{evaluation.accuracy:.1%}" in page.inner_text(".headline")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    truth, answer, count = [confusion for confusion in evaluation.worst_confusions(9) if confusion[1]][1]
    page.locator("#map g", has_text=f"{truth} → {answer}: ").click()
    assert page.inner_text("#examples h3:visible") == f"{truth} taken for {answer}: {count}"
    assert page.locator("#examples mark:visible").count() > 0

    for descending in (False, True):
        page.get_by_role("button", name="F1").click()
        values = [float(text[:-1]) for text in page.locator("#labels td:nth-child(5)").all_inner_texts()]
        assert values == sorted(values, reverse=descending)


def test_markup_and_escape_codes_show_as_text(opened):
    labels = ["<img src=x onerror=alert(1)>", '</script>"\x1b[2J']
    model = howdah.train(["<b>one</b>", "two"], labels, tokenizer="whitespace")
    page, _ = opened(model, ["<b>one</b> <script>alert(1)</script> \x1b[31m"], labels[1:])
    assert page.locator("img, b").count() == 0
    assert page.locator("script").count() == 1
    for text in (labels[0], '</script>"\\x1b[2J', "<b>one</b> <script>alert(1)</script> \\x1b[31m"):
        assert text in page.inner_text("body")


@pytest.mark.parametrize(("texts", "labels"), [(["refund"], ["billing"]), (["zzz"], ["other"])])
def test_nothing_wrong_and_nothing_answered(opened, base_model, texts, labels):
    page, evaluation = opened(base_model, texts, labels)
    assert ("no mistakes" in page.inner_text("#examples")) == (evaluation.accuracy == 1)
