"""Tables that outgrew their memory wait on disk, and are then added up a range of hashes at a time."""

import pickle
from collections.abc import Iterator
from copy import deepcopy
from typing import IO

from howdah.errors import HowdahError
from howdah.learning.sums import arithmetic, disk
from howdah.learning.sums.counts import Counts
from howdah.learning.sums.ranges import concatenate, hash_range
from howdah.resources import available_memory
from howdah.settings import Settings
from howdah.sizes import parse_size

LEAST_MEMORY = 1_000_000
OVERHEAD = 450_000_000  # the libraries, the batches on their way, and tuning
TABLE_SHARE = 1 / 3  # a table is copied as it is drained, and goes on filling for a moment
ADDING_BYTES = 400  # for each cell, at the peak of `arithmetic.add`


def memory_bound(memory: int | str | None) -> int:
    """What the tables may take of `memory`, which is by default half of what the machine or the container has."""
    size = available_memory() // 2 if memory is None else parse_size(memory, "--memory")
    if size < LEAST_MEMORY:
        raise HowdahError(f"--memory {memory} is too little. Give at least 1MB, with its unit.")
    return max(size - OVERHEAD, min(size, OVERHEAD // 4))


class Spill:
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.cells = file, 0
        self.runs: list[tuple[bytes, list[slice]]] = []

    def add(self, counts: Counts) -> None:
        """Pickle hands over the arrays' bytes apart from the rest, so that they can be mapped later."""
        places = []

        def write(buffer: pickle.PickleBuffer) -> None:
            start = self.file.tell()
            places.append(slice(start, start + self.file.write(buffer.raw())))
            self.file.write(bytes(-self.file.tell() % 8))

        self.runs.append((pickle.dumps(counts, 5, buffer_callback=write), places))
        self.cells += len(counts.cell_labels)

    def total(self, settings: Settings, memory: int) -> Counts:
        content = memoryview(disk.mapped(self.file))
        runs = [pickle.loads(rest, buffers=[content[place] for place in places]) for rest, places in self.runs]
        ranges = self.cells * ADDING_BYTES // max(memory, 16 * LEAST_MEMORY) + 1

        def parts() -> Iterator[Counts]:
            for number in range(ranges):
                pieces = []
                for run in runs:
                    pieces.append(deepcopy(hash_range(run, number, ranges)))
                    disk.release_pages()
                yield arithmetic.add(pieces).pruned(settings.min_df, settings.min_count)

        return concatenate(parts(), on_disk=True)
