import errno
import os
from dataclasses import replace

import numpy as np
import pytest
import safetensors.numpy

import howdah
from howdah import HowdahError
from howdah.model.model import state_of
from howdah.storage import container
from howdah.storage.narrowing import widened
from tests.samples import LABELS, TEXTS, file_bytes


@pytest.fixture
def path(tmp_path, base_model):
    base_model.save(tmp_path / "m.howdah")
    return tmp_path / "m.howdah"


def test_a_loaded_model_has_its_settings_and_scores(path):
    model = howdah.train(TEXTS, LABELS, weighting="mahout", tokenizer="whitespace", alpha=0.5, ngrams=3)
    model.save(path)
    loaded = howdah.load(path)
    assert loaded.settings == model.settings
    assert np.array_equal(loaded.scores(TEXTS), model.scores(TEXTS))
    assert file_bytes(loaded) == path.read_bytes()


def test_the_safetensors_package_reads_it(path, base_model):
    assert np.array_equal(safetensors.numpy.load_file(path)["sums.cell_sums"], state_of(base_model).counts.cell_sums)


def test_any_flipped_byte_and_any_cut_is_an_error_at_load(path):
    whole = path.read_bytes()
    for place in range(len(whole)):
        for damaged in (whole[:place], whole[:place] + bytes([whole[place] ^ 1 << place % 8]) + whole[place + 1 :]):
            path.write_bytes(damaged)
            with pytest.raises(HowdahError, match=r"m\.howdah"):
                howdah.load(path)


def test_the_checksum_can_be_skipped(path):
    path.write_bytes(path.read_bytes()[:-8] + bytes(8))
    assert howdah.load(path, verify=False).predict(["refund"]) == ["billing"]


def test_a_later_format_asks_for_an_upgrade(path):
    path.write_bytes(path.read_bytes().replace(b'"version":"3"', b'"version":"4"'))
    with pytest.raises(HowdahError, match=r"version 4.*Upgrade"):
        howdah.load(path)


def test_a_failed_save_leaves_the_old_model(path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(HowdahError, match="No space left"):
        howdah.train(["a", "b"], ["x", "y"]).save(path)
    assert path.read_bytes() == before
    assert os.listdir(path.parent) == [path.name]


@pytest.mark.parametrize("mapped", [False, pytest.param(True, marks=pytest.mark.posix)])
def test_an_open_model_outlives_its_file(path, mapped):
    opened = howdah.load(path, mapped=mapped)
    howdah.train(["a", "b"], ["x", "y"]).save(path)
    assert opened.predict(["refund"]) == ["billing"]


@pytest.mark.posix
def test_saving_keeps_permissions_and_links(path, base_model):
    path.chmod(0o600)
    (link := path.with_name("link")).symlink_to(path)
    base_model.save(link)
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o600


def test_row_starts_whose_differences_wrap_around_are_refused(base_model):
    starts = state_of(base_model).counts.row_starts.copy()
    starts[3:5] = 2**63 - 1, -2
    with pytest.raises(HowdahError, match="damaged"):
        replace(state_of(base_model).counts, row_starts=starts).check()


def test_rows_of_letters_that_run_past_their_weights_are_not_made_compact(path):
    stored = container.decode(howdah.train(TEXTS, LABELS, letters="on").to_bytes(), "m", True)
    arrays = widened(stored.arrays)
    arrays["letters.row_starts"] = (
        arrays["letters.row_starts"] + (np.arange(len(arrays["letters.row_starts"])) == 5) * 999
    )
    path.write_bytes(b"".join(container.encode(stored._replace(arrays=arrays))))
    with pytest.raises(HowdahError, match="damaged"):
        howdah.load(path).compact("1MB")


@pytest.mark.parametrize(
    "change",
    [
        lambda stored: stored.description.update(extra=1),
        lambda stored: stored.description["settings"].pop("alpha"),
        lambda stored: stored.arrays.pop("words.biases"),
        lambda stored: stored.arrays.update({"sums.cell_labels": stored.arrays["sums.cell_labels"].astype("<f4")}),
    ],
)
def test_a_file_that_strays_from_the_schema_is_refused(path, change):
    change(stored := container.decode(path.read_bytes(), "m", True))
    path.write_bytes(b"".join(container.encode(stored)))
    with pytest.raises(HowdahError, match=r"damaged: it(s array| lacks)"):
        howdah.load(path)


@pytest.mark.parametrize("content", [b"", b"x" * 100_000])
@pytest.mark.posix
def test_a_loaded_model_never_answers_from_a_file_that_was_written_over(path, content):
    copied, mapped = howdah.load(path), howdah.load(path, mapped=True)
    rows = mapped.predict_rows(iter(["refund"]))
    assert mapped.predict(["refund"]) == ["billing"]
    path.write_bytes(content)
    assert copied.predict(["refund"]) == ["billing"]
    for use in (lambda: list(rows), lambda: mapped.predict(["refund"]), lambda: mapped.to_bytes()):
        with pytest.raises(HowdahError, match="written over"):
            use()
