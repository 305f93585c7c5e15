"""Mahout's tools that turn folders and Wikipedia dumps into lines of label TAB tokens."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import groupby, islice
from pathlib import Path

from howdah.corpus.io.files import File
from howdah.corpus.read import Files, read
from howdah.errors import HowdahError
from howdah.learning.analyzers import Analyzer
from howdah.limits import MAX_DOCUMENT_BYTES
from howdah.mahout.layout import output_folder
from howdah.output import replacing
from howdah.parallel import in_groups


def prepare_newsgroups(parent: Path, output: Path, analyzer: Analyzer, charset: str) -> Counter[str]:
    """Writes LABEL.txt for each folder of `parent`. Returns counts of what it met."""
    corpus = read(parent, encoding=charset)
    met = Counter[str]()
    files = [file for file in corpus.files if "/" in file.name]
    if not parent.is_dir() or not files:
        raise HowdahError(f"{parent} has no folders of documents.")
    output.mkdir(parents=True, exist_ok=True)
    for label, own in groupby(files, lambda file: file.name.partition("/")[0]):
        corpus.check_output(output / f"{label}.txt")
        with replacing(output / f"{label}.txt") as lines:
            for file in own:
                # Mahout's own recipe reads Latin-1 posts as UTF-8, and counts on Java to replace the wrong bytes.
                text = Path(file.path).read_bytes().decode(charset, "replace")
                met.update({"documents": 1, "with replaced bytes": "\ufffd" in text})
                lines.write(_line(label, analyzer(text)))
    return met


def create_wikipedia_set(corpus: Files, output: Path, analyzer: Analyzer) -> None:
    with output_folder(output, r"part-r-\d+|_SUCCESS", "an earlier data set") as draft:
        with open(draft / "part-r-00000", "wb") as lines:
            for batch in corpus.batches():
                for label, text in zip(batch.labels.to_pylist(), batch.texts.to_pylist(), strict=True):
                    lines.write(_line(re.sub(r"\W", "_", label.lower()), analyzer(text)))
        if not corpus.tally.documents:
            raise corpus.no_documents()


def _line(label: str, tokens: list[str]) -> bytes:
    return f"{label}\t{''.join(token + ' ' for token in tokens)}\n".encode(errors="replace")


def split_wikipedia(dump: Path, output: Path, megabytes: int, most_chunks: int | None) -> int:
    """Copies whole pages into chunk-0001.xml and on, each under the dump's own header. Returns their number."""
    number = 0
    with output_folder(output, r"chunk-\d+\.xml", "a folder of chunks") as draft:
        if dump.resolve().parent == output.resolve():
            raise HowdahError(f"{dump} lies in the output folder, and would be lost. Choose another output.")
        pages = _pages(File(str(dump), dump.name, None))
        header = next(pages)
        for number, group in enumerate(islice(in_groups(pages, len, megabytes << 20), most_chunks), 1):
            (draft / f"chunk-{number:04}.xml").write_bytes(b"".join([header, *group, b"\n</mediawiki>\n"]))
    return number


def _pages(file: File) -> Iterator[bytes]:
    """The header, and then each page. Text is escaped, so the tags can occur only as tags."""
    rest, has_header = b"", False
    with file.open() as content:
        while len(rest) <= MAX_DOCUMENT_BYTES and (chunk := content.read(1 << 20)):
            *pages, rest = (rest + chunk).split(b"</page>")
            for page in pages:
                if not has_header:
                    header, tag, first = page.partition(b"<page>")
                    page = tag + first
                    has_header = True
                    yield header
                yield page + b"</page>"
    if not has_header or rest.strip() != b"</mediawiki>":
        raise HowdahError(f"{file} is cut off, or is no MediaWiki export with pages. Download the dump again.")
