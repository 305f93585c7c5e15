"""Finds the shards and their outputs, and runs the one or two passes over them."""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from functools import partial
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
from howdah.operations.filter.choice import Choice, drawn_from
from howdah.operations.filter.journal import Journal, Recorder, stamp_of
from howdah.operations.filter.shard import REFUSAL, STANDARD_OUTPUT, Shard, draw, write_kept
from howdah.operations.store import encode
from howdah.output import PathLike
from howdah.parallel import map_in_threads

# Does some work on each shard, with a model and a number of threads.
Work = Callable[[State, Shard, int], Any]
Runner = Callable[[Work, list[Shard]], Iterator[Any]]


@dataclass(frozen=True)
class Filtered:
    read: int
    kept: int
    threshold: float | None  # the one that was given, or that the share came to


def on_threads(state: State, threads: int) -> Runner:
    def run(work: Work, shards: list[Shard]) -> Iterator[Any]:
        if len(shards) >= threads and all(shard.file.is_packed for shard in shards):  # unpacking one takes one core
            return map_in_threads(lambda shard: work(state, shard, 1), shards, threads)
        return (work(state, shard, threads) for shard in shards)

    return run


def filter_files(state: State, corpus: Corpus, path: PathLike, choice: Choice, resume: bool, run: Runner) -> Filtered:
    if not isinstance(corpus, Files):
        raise HowdahError("filter writes files as they came. Give it howdah.read(path).")
    if "://" in (path := os.fspath(path)):
        raise HowdahError("filter writes to a local or a shared file system. Copy its output from there.")
    corpus.tally = Tally()
    files = _files(corpus, state)
    is_one = len(corpus.inputs) == 1 and isinstance(corpus.inputs[0], File)
    if not is_one or (corpus.rereadable and (path.endswith("/") or os.path.isdir(path))):
        return _into_folder(state, corpus, files, path, choice, resume, run)
    _check_file_output(corpus, files[0], path, resume)
    with _rereadable(files[0], needed=choice.share is not None) as file:
        shards = [Shard(0, file, corpus.options, path if path == STANDARD_OUTPUT else os.path.abspath(path))]
        choice = _cut(choice, shards, run)
        ((corpus.tally, kept),) = run(partial(_write, choice, None), shards)
    return Filtered(corpus.tally.documents, kept, choice.threshold)


def _files(corpus: Files, state: State) -> list[File]:
    files = []
    for found in corpus.inputs:
        if isinstance(found, File):
            files.append(found)
            continue
        among = arrange(found, corpus.options, state.request(labelled=False, row_ids=False), corpus.name)
        if among.are_documents:
            raise HowdahError(f"Each file in {corpus.name} seems to be one document. If not, give --format. {REFUSAL}")
        files, corpus.tally = files + among.files, corpus.tally + among.tally
    if not files:
        raise HowdahError(f"There are no files in {corpus.name}.")
    return [replace(file, base=os.getcwd()) for file in files]


def _check_file_output(corpus: Files, file: File, path: str, resume: bool) -> None:
    if resume:
        raise HowdahError("--resume is for a folder of shards. One file appears whole or not at all.")
    if path != STANDARD_OUTPUT:
        corpus.check_output(path)
    formats = {FORMAT_OF_SUFFIX.get(suffix) for suffix in (file.suffix, suffix_of(path))} - {None}
    if len(formats) > 1:
        raise HowdahError(f"filter keeps the format, so {path} must end in {file.suffix}. `howdah convert` changes it.")


@contextmanager
def _rereadable(file: File, needed: bool) -> Iterator[File]:
    if file.size is not None or not needed:
        yield file
        return
    with tempfile.NamedTemporaryFile(suffix=file.suffix) as copy, file.open_raw() as raw:
        shutil.copyfileobj(raw, copy)
        copy.flush()
        yield File(copy.name, file.name, copy.tell())


def _cut(choice: Choice, shards: list[Shard], run: Runner) -> Choice:
    return choice if choice.share is None else choice.cut_at_share(drawn_from(run(partial(draw, choice), shards)))


def _write(choice: Choice, recorder: Recorder | None, state: State, shard: Shard, threads: int) -> tuple[Tally, int]:
    def note(tally: Tally, kept: int) -> None:
        if recorder:
            recorder.note(shard, tally.documents, kept)

    return write_kept(choice, state, shard, threads, note)


def _into_folder(
    state: State, corpus: Files, files: list[File], path: str, choice: Choice, resume: bool, run: Runner
) -> Filtered:
    if path == STANDARD_OUTPUT or not corpus.rereadable or suffix_of(path) in FORMAT_OF_SUFFIX:
        raise HowdahError(
            "Several files are filtered into a folder, and not into one file, or from or to a pipe. Give -o FOLDER."
        )
    folder, paths = Path(os.path.realpath(path)), [os.path.abspath(file.path) for file in files]
    is_one_folder = len(corpus.inputs) == 1 and not isinstance(corpus.inputs[0], File)
    top = (
        paths[0].removesuffix(files[0].name) if is_one_folder else os.path.commonpath(list(map(os.path.dirname, paths)))
    )
    if any(folder in Path(os.path.realpath(own)).parents for own in paths) or (
        is_one_folder and folder.is_relative_to(os.path.realpath(top))
    ):
        raise HowdahError(f"{path} and the input are one inside the other. Choose another folder.")
    if len(set(paths)) < len(paths):
        raise HowdahError("A file is among the inputs twice. Name each once.")
    names = [os.path.relpath(own, top) for own in paths]
    shards = [Shard(place, files[place], corpus.options, str(folder / name)) for place, name in enumerate(names)]

    checksum = xxhash.xxh3_64()
    for piece in encode(state):
        checksum.update(piece)
    # A share is of the whole input. Otherwise, shards may be added or changed between runs.
    inputs = None if choice.share is None else [names, list(map(stamp_of, files))]
    options = {"choice of documents": asdict(choice), "way of reading": asdict(corpus.options)}
    journal = Journal(folder, {"model": checksum.hexdigest(), **options, "input": inputs}, resume)
    if journal.content["cut"]:
        choice = replace(choice, **journal.content["cut"])
    elif choice.share is not None:
        choice = _cut(choice, shards, run)
        journal.content["cut"] = {"threshold": choice.threshold, "key": choice.key}
    journal.save()
    journal.prepare(missing := [shard for shard in shards if not journal.is_done(shard)])
    for tally, _ in run(partial(_write, choice, journal.recorder), missing):
        corpus.tally += tally
    journal.save()
    return Filtered(journal.total(shards, "read"), journal.total(shards, "kept"), choice.threshold)
