import shutil
import subprocess
import sys

import pytest
from pyarrow import fs

import howdah
from howdah import HowdahError
from tests.samples import plant, rows_of
from tests.servers import free_port, listens, wait_until

ROWS = [("a", "one"), ("b", "two")]


@pytest.mark.parametrize("kind", ["zip", "tar", "gztar", "xztar"])
def test_an_archive_of_label_folders(tmp_path, kind):
    files = {"set/train/a/1": "one", "set/train/b/1": "two", "set/test/a/1": "x", "__MACOSX/set/._a": "x"}
    archive = shutil.make_archive(tmp_path / "data", kind, plant(tmp_path / "tree", files))
    assert rows_of(archive, inside="train") == rows_of(archive, inside="set/train/") == ROWS
    assert rows_of(shutil.make_archive(tmp_path / "one", kind, tmp_path / "tree/set", "train")) == ROWS
    with pytest.raises(HowdahError, match=r"both 'train' and 'test'.*--inside"):
        rows_of(archive)
    with pytest.raises(HowdahError, match="no 'dev'"):
        rows_of(archive, inside="dev")


@pytest.mark.parametrize("kind", ["zip", "tar"])
def test_a_cut_off_archive_is_an_error(tmp_path, kind):
    shutil.make_archive(tmp_path / "data", kind, plant(tmp_path / "tree", {f"a/{i}": "one" for i in range(50)}))
    path = tmp_path / f"data.{kind}"
    path.write_bytes(path.read_bytes()[:4096])
    with pytest.raises(HowdahError, match="cut off"):
        rows_of(path)


def test_a_zip_with_a_table(tmp_path):
    files = {"README": "About", "data.csv": "label,text\na,one\nb,two\n"}
    assert rows_of(shutil.make_archive(tmp_path / "data", "zip", plant(tmp_path / "tree", files))) == ROWS


def test_globs_and_ids_of_several_files(tmp_path, base_model):
    plant(tmp_path, {"1.txt": "a\tone\n", "2.txt": "b\ttwo\n", "3.md": "x"})
    assert rows_of(tmp_path / "*.txt") == ROWS
    rows = base_model.predict_rows(howdah.read(tmp_path / "*.txt"))
    assert [row["id"] for row in rows] == [f"{tmp_path.as_posix()}/{name}.txt:0" for name in "12"]


def test_loose_files_are_documents_to_predict_on(tmp_path, base_model):
    plant(tmp_path, {"x.txt": "refund\nmy card", "y.txt": "parcel"})
    rows = base_model.predict_rows(howdah.read(tmp_path))
    assert [(row["id"], row["label"]) for row in rows] == [("x.txt", "billing"), ("y.txt", "shipping")]
    with pytest.raises(HowdahError, match="give the folder above"):
        rows_of(tmp_path)


@pytest.fixture
def s3(monkeypatch):
    """The options of a URL that leads to an S3 server on loopback."""
    pytest.importorskip("moto")
    secrets = {"AWS_ACCESS_KEY_ID": "test", "AWS_SECRET_ACCESS_KEY": "test", "AWS_EC2_METADATA_DISABLED": "true"}
    for name, value in secrets.items():
        monkeypatch.setenv(name, value)
    port = free_port()
    command = [sys.executable, "-m", "moto.server", "-H", "127.0.0.1", "-p", str(port)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: listens(port))
            yield f"?endpoint_override=127.0.0.1:{port}&scheme=http&region=us-east-1"
        finally:
            server.kill()


def test_s3(tmp_path, s3):
    plant(tmp_path, {"tree/a/1": "one", "tree/b/1": "two", "data.csv": "label,text\na,one\nb,two\n"})
    howdah.convert(howdah.read(tmp_path / "data.csv"), tmp_path / "data.parquet")
    system, _ = fs.FileSystem.from_uri(f"s3://corpora{s3}&allow_bucket_creation=true")
    system.create_dir("corpora")
    fs.copy_files(str(tmp_path), "corpora", destination_filesystem=system)
    for path in ("tree", "data.csv", "data.parquet", "*.csv"):
        assert rows_of(f"s3://corpora/{path}{s3}") == ROWS
    with pytest.raises(HowdahError, match=r"no file or folder s3://corpora/nothing\. "):
        rows_of(f"s3://key:secret@corpora/nothing{s3}")


def test_an_empty_file_and_a_second_folder_change_no_answer(tmp_path, base_model):
    plant(tmp_path, {"a/0.txt": "", "a/1.txt": "refund\nnow", "b/1.txt": "parcel"})
    rows = base_model.predict_rows(howdah.read([tmp_path / "a", tmp_path / "b"]))
    found = [(row["id"].removeprefix(f"{tmp_path.as_posix()}/"), row["label"]) for row in rows]
    assert found == [("a/0.txt", None), ("a/1.txt", "billing"), ("b/1.txt", "shipping")]


@pytest.mark.parametrize(
    ("names", "message"),
    [(["2024/a.csv", "2025/a.csv", "notes.txt"], "holds tables"), (["train/a/1", "train/b/1"], "lie in 'train'")],
)
def test_folders_that_are_no_labels(tmp_path, names, message):
    with pytest.raises(HowdahError, match=message):
        rows_of(plant(tmp_path, dict.fromkeys(names, "label,text\na,b\n")))
