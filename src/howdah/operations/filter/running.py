"""Finds the shards and their outputs, and runs the one or two passes over them."""

import os
import shutil
import tempfile
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import permutations
from pathlib import Path
from typing import Any

import xxhash

from howdah.core.state import State
from howdah.corpus.arranging import arrange
from howdah.corpus.formats.table import FORMAT_OF_SUFFIX
from howdah.corpus.io.files import File, suffix_of
from howdah.corpus.read import Files
from howdah.documents.corpus import Corpus
from howdah.documents.tally import Tally
from howdah.errors import HowdahError
from howdah.machine import with_slashes
from howdah.operations.filter.choice import Choice, drawn_from
from howdah.operations.filter.journal import Journal, Recorder, sole_writer, stamp_of
from howdah.operations.filter.shard import REFUSAL, STANDARD_OUTPUT, Shard, draw, write_kept
from howdah.operations.store import encode
from howdah.output import PathLike, drop_box
from howdah.parallel import map_in_threads

# Does some work on each shard, with a model and a number of threads.
Work = Callable[[State, Shard, int], Any]


@dataclass(frozen=True)
class Runner:
    map: Callable[[Work, list[Shard]], Generator[Any, None, None]]
    has_other_accounts: bool = False  # whether the work may be done under an account that is not this process's


@dataclass(frozen=True)
class Filtered:
    read: int
    kept: int
    threshold: float | None  # the one that was given, or that the share came to


def on_threads(state: State, threads: int) -> Runner:
    def run(work: Work, shards: list[Shard]) -> Generator[Any, None, None]:
        if len(shards) >= threads and all(shard.file.is_packed for shard in shards):  # unpacking one takes one core
            yield from map_in_threads(lambda shard: work(state, shard, 1), shards, threads)
        else:
            yield from (work(state, shard, threads) for shard in shards)

    return Runner(run)


def filter_files(
    state: State, corpus: Corpus, path: PathLike, rejects: PathLike | None, choice: Choice, resume: bool, run: Runner
) -> Filtered:
    if not isinstance(corpus, Files):
        raise HowdahError("filter writes files as they came. Give it howdah.read(path).")
    outputs = [os.fspath(own) for own in (path, rejects) if own is not None]
    if any("://" in own for own in outputs):
        raise HowdahError("filter writes to a local or a shared file system. Copy its output from there.")
    if any(one.is_relative_to(other) for one, other in permutations(map(_real, outputs), 2)):
        raise HowdahError("-o and --rejects are the same, or one is inside the other. Choose another name.")
    corpus.tally = Tally()
    files = _files(corpus, state)
    is_one = len(corpus.inputs) == 1 and isinstance(corpus.inputs[0], File)
    if not is_one or (
        corpus.rereadable and any(with_slashes(own).endswith("/") or os.path.isdir(own) for own in outputs)
    ):
        return _into_folders(state, corpus, files, outputs, choice, resume, run)
    for own in outputs:
        _check_file_output(corpus, files[0], own, resume)
    with _rereadable(files[0], needed=choice.share is not None) as file, ExitStack() as boxes:
        if run.has_other_accounts:
            outputs = [str(boxes.enter_context(drop_box(own))) for own in outputs]
        places = (own if own == STANDARD_OUTPUT else os.path.abspath(own) for own in outputs)
        shards = [Shard(0, file, corpus.options, *places)]
        choice = _cut(choice, shards, run)
        ((corpus.tally, kept),) = run.map(partial(write_kept, choice), shards)
    return Filtered(corpus.tally.documents, kept, choice.threshold)


def _real(path: str) -> Path:
    return Path(os.path.realpath(path))


def _files(corpus: Files, state: State) -> list[File]:
    files = []
    for found in corpus.inputs:
        if isinstance(found, File):
            files.append(found)
            continue
        among = arrange(found, corpus.options, state.request(labelled=False, row_ids=False), corpus.name)
        if among.are_documents:
            raise _not_rows(among.files, corpus)
        files = files + among.files
        corpus.tally = corpus.tally + among.tally
    if not files:
        raise HowdahError(f"There are no files in {corpus.name}.")
    return [replace(file, base=os.getcwd()) for file in files]


def _not_rows(files: list[File], corpus: Files) -> HowdahError:
    """Read as lines, mail would be cut to pieces, so --format is no cure for it."""
    if corpus.options.format == "mail" or any(x.is_mail or FORMAT_OF_SUFFIX.get(x.suffix) == "mail" for x in files):
        return HowdahError(f"{corpus.name} holds mail. {REFUSAL}")
    return HowdahError(
        f"Each file in {corpus.name} seems to be one document. If each line is one, give --format lines. {REFUSAL}"
    )


def _check_file_output(corpus: Files, file: File, path: str, resume: bool) -> None:
    if resume:
        raise HowdahError("--resume is for a folder of shards. One file appears whole or not at all.")
    if path != STANDARD_OUTPUT:
        corpus.check_output(path)
    formats = {FORMAT_OF_SUFFIX.get(suffix) for suffix in (file.suffix, suffix_of(path))} - {None}
    if len(formats) > 1:
        raise HowdahError(
            f"filter keeps the format, so {path} must end in {file.suffix}. For another format, give the result to "
            "`howdah predict` with --keep-columns."
        )


@contextmanager
def _rereadable(file: File, needed: bool) -> Iterator[File]:
    if file.size is not None or not needed:
        yield file
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"input{file.suffix}")
        with path.open("wb") as copy, file.open_raw() as raw:
            shutil.copyfileobj(raw, copy)
        yield File(str(path), file.name, path.stat().st_size)


def _cut(choice: Choice, shards: list[Shard], run: Runner) -> Choice:
    return choice if choice.share is None else choice.cut_at_share(drawn_from(run.map(partial(draw, choice), shards)))


def _write_and_note(choice: Choice, recorder: Recorder, state: State, shard: Shard, threads: int) -> tuple[Tally, str]:
    name = recorder.name_of(shard)
    stamp = stamp_of(shard.file)
    waiting = Shard(shard.number, shard.file, shard.options, *recorder.outputs_of(name))
    tally, kept = write_kept(choice, state, waiting, threads, is_alone=False)
    recorder.note(name, stamp, tally.documents, kept)
    return tally, name


def _into_folders(
    state: State, corpus: Files, files: list[File], outputs: list[str], choice: Choice, resume: bool, run: Runner
) -> Filtered:
    """`outputs` are the folder for the kept documents, and any for the rejects."""
    if not corpus.rereadable or any(own == STANDARD_OUTPUT or suffix_of(own) in FORMAT_OF_SUFFIX for own in outputs):
        raise HowdahError(
            "Several files are filtered into a folder, and not into one file, or from or to a pipe. Give -o FOLDER."
            + " --rejects is then a folder too." * (len(outputs) > 1)
        )
    folders = list(map(_real, outputs))
    names = _names(corpus, files, folders)
    shards = [
        Shard(place, files[place], corpus.options, *(str(folder / name) for folder in folders))
        for place, name in enumerate(names)
    ]
    checksum = xxhash.xxh3_64()
    for piece in encode(state):
        checksum.update(piece)
    decisive = {
        "model": checksum.hexdigest(),
        "choice of documents": asdict(choice),
        "way of reading": asdict(corpus.options),
        # A share is of the whole input. Otherwise, shards may be added or changed between runs.
        "input": None if choice.share is None else [names, list(map(stamp_of, files))],
    }
    with ExitStack() as locks:
        for folder in folders:
            locks.enter_context(sole_writer(folder))
        journal = Journal(folders[0], folders[1] if folders[1:] else None, decisive, resume)
        return _do_the_rest(journal, corpus, shards, choice, run)


def _names(corpus: Files, files: list[File], folders: list[Path]) -> list[str]:
    """Each file's path in an output folder."""
    paths = [with_slashes(os.path.abspath(file.path)) for file in files]
    if len({Path(path).drive for path in paths}) > 1:
        raise HowdahError("The inputs are on several drives, so no one folder can mirror them.")
    is_one_folder = len(corpus.inputs) == 1 and not isinstance(corpus.inputs[0], File)
    top = (
        paths[0].removesuffix(files[0].name) if is_one_folder else os.path.commonpath(list(map(os.path.dirname, paths)))
    )
    for folder in folders:
        if any(folder in _real(own).parents for own in paths) or (is_one_folder and folder.is_relative_to(_real(top))):
            raise HowdahError(f"{folder} and the input are one inside the other. Choose another folder.")
    if len(set(paths)) < len(paths):
        raise HowdahError("A file is among the inputs twice. Name each once.")
    return [os.path.relpath(own, top) for own in paths]


def _do_the_rest(journal: Journal, corpus: Files, shards: list[Shard], choice: Choice, run: Runner) -> Filtered:
    if journal.content["cut"]:
        choice = replace(choice, **journal.content["cut"])
    elif choice.share is not None:
        choice = _cut(choice, shards, run)
        journal.content["cut"] = {"threshold": choice.threshold, "key": choice.key}
    journal.save()
    journal.check_no_input_is_gone(shards)
    missing = [shard for shard in shards if not journal.is_done(shard)]
    journal.prepare(missing, run.has_other_accounts)
    try:
        with closing(run.map(partial(_write_and_note, choice, journal.recorder), missing)) as results:
            for tally, name in results:
                journal.take(journal.recorder.record_of(name))
                corpus.tally += tally
    finally:
        journal.save()
    replace(corpus.tally, documents=journal.total(shards, "read")).check_not_all_broken()
    return Filtered(journal.total(shards, "read"), journal.total(shards, "kept"), choice.threshold)
