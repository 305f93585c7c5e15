"""`howdah mahout`: Mahout's tools for preparing data, with Mahout's flags."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import howdah
from howdah.cli.parameters import Option
from howdah.cli.printing import print_result
from howdah.cli.progress import progress, say
from howdah.errors import HowdahError
from howdah.output import printable, replacing

if TYPE_CHECKING:
    from howdah.learning.analyzers import Analyzer

Charset = Annotated[str, Option("-c", "--charset")]


def prepare20newsgroups(
    parent: Annotated[Path, Option("-p", "--parent", help="A folder with a folder for each label.")],
    output: Annotated[Path, Option("-o", "--outputDir")],
    analyzer: Annotated[str, Option("-a", "--analyzerName", help="A Lucene analyzer's class.")],
    charset: Charset,
) -> None:
    """Write a file of label TAB tokens for each label."""
    from howdah.mahout.preparing import prepare_newsgroups

    met = prepare_newsgroups(parent, output, _analyzer(analyzer), charset)
    if met["with replaced bytes"]:
        say(f"{met['with replaced bytes']:,} documents have bytes that are not {charset}, which part words.")
    print_result([f"Wrote {met['documents']:,} documents to {output}."])


def wikipedia_xml_splitter(
    dump: Annotated[Path, Option("-d", "--dumpFile")],
    output: Annotated[str, Option("-o", "--outputDir")],
    megabytes: Annotated[int, Option("-c", "--chunkSize", min=1, help="In megabytes.")],
    most_chunks: Annotated[int | None, Option("-n", "--numChunks", min=1)] = None,
    s3_id: Annotated[str | None, Option("-i", "--s3ID", hidden=True)] = None,
    s3_secret: Annotated[str | None, Option("-s", "--s3Secret", hidden=True)] = None,
) -> None:
    """Cut a Wikipedia dump into chunks of whole pages."""
    from howdah.mahout.preparing import split_wikipedia

    if s3_id or s3_secret or "://" in output:
        raise HowdahError("Chunks are written to a local folder only. Copy them to S3 or HDFS from there.")
    print_result([f"Wrote {split_wikipedia(dump, Path(output), megabytes, most_chunks):,} chunks to {output}."])


def wikipedia_data_set_creator(
    input: Annotated[str, Option("-i", "--input", help="A dump, or a folder of chunks.")],
    output: Annotated[Path, Option("-o", "--output")],
    categories: Annotated[Path, Option("-c", "--categories", help="A label on each line.")],
    exact: Annotated[bool, Option("-e", "--exactMatch")] = False,
    analyzer: Annotated[str, Option("-a", "--analyzer", help="A Lucene analyzer's class.")] = "StandardAnalyzer",
) -> None:
    """Write Wikipedia articles as label TAB tokens."""
    from howdah.mahout.preparing import create_wikipedia_set

    corpus = howdah.read(
        input, format="wikipedia", categories=categories, exact_categories=exact, similar_labels="keep"
    )
    with progress("Preparing", corpus):
        create_wikipedia_set(corpus, output, _analyzer(analyzer))
    print_result([f"Wrote {corpus.tally.documents:,} documents to {output}."])


def split(
    source: Annotated[Path, Option("-i", "--inputDir", "--input")],
    train: Annotated[Path, Option("-tr", "--trainingOutputDir", "--trainingOutput")],
    test: Annotated[Path, Option("-te", "--testOutputDir", "--testOutput")],
    charset: Charset = "UTF-8",
    size: Annotated[int | None, Option("-ss", "--testSplitSize", min=0, help="Lines of each file.")] = None,
    percent: Annotated[int | None, Option("-sp", "--testSplitPct", min=0, max=100)] = None,
    location: Annotated[int, Option("-sl", "--splitLocation", min=0, max=100, help="In percent.")] = 100,
    random_size: Annotated[int | None, Option("-rs", "--randomSelectionSize", min=0)] = None,
    random_percent: Annotated[int | None, Option("-rp", "--randomSelectionPct", min=0, max=100)] = None,
) -> None:
    """Take some lines of each file for testing: a block, or lines at random."""
    from howdah.mahout.splitting import Selection, split_files

    if [size, percent, random_size, random_percent].count(None) != 3:
        raise HowdahError("Give exactly one of -ss, -sp, -rs and -rp.")
    is_block = size is not None or percent is not None
    selection = (
        Selection(size, percent, location) if is_block else Selection(random_size, random_percent, at_random=True)
    )
    print_result([f"Split {split_files(source, train, test, selection, charset):,} files into {train} and {test}."])


def seqdumper(
    path: Annotated[Path, Option("-s", "--seqFile", use="read", help="A part of a Mahout Bayes model.")],
    output: Annotated[Path | None, Option("-o", "--output", use="written", show_default="standard output")] = None,
    substring: Annotated[int | None, Option("-b", "--substring", min=0, help="Characters of each value.")] = None,
    only_count: Annotated[bool, Option("-c", "--count")] = False,
) -> None:
    """Print a SequenceFile as text."""
    from howdah.mahout.sequence_file import dump

    lines = dump(path, substring, only_count)
    if output is None:
        print_result(lines)
        return
    with replacing(output) as file:
        file.writelines(f"{printable(line)}\n".encode() for line in lines)


def _analyzer(class_name: str) -> "Analyzer":
    from howdah.learning.analyzers import ANALYZERS, nearest

    name = nearest(class_name)
    if not class_name.endswith(name):
        say(f"Howdah has no {printable(class_name)}, and cuts words as {name} does.")
    return ANALYZERS[name]
