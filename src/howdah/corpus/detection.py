"""Tells the format of an input from its name or its first lines."""

from howdah.corpus.files import File
from howdah.corpus.options import FormatName
from howdah.corpus.source import Source

BY_SUFFIX: dict[str, FormatName] = {".jsonl": "jsonl", ".ndjson": "jsonl", ".parquet": "parquet", ".pq": "parquet"}


def format_of(source: Source) -> FormatName:
    if source.file.suffix in BY_SUFFIX:
        return BY_SUFFIX[source.file.suffix]
    if source.first_bytes.startswith(b"PAR1\x15"):
        return "parquet"
    return "jsonl" if source.head and source.head[0].lstrip().startswith('{"') else "tabbed"


def holds_documents(files: list[File]) -> bool:
    """Whether each file of a folder is one document, rather than a table of them."""
    return any("/" in file.name for file in files) and not all(file.suffix in BY_SUFFIX for file in files)
