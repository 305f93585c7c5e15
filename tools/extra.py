"""Prints the requirements of one of pyproject.toml's extras."""

import sys
import tomllib
from pathlib import Path

EXTRAS = tomllib.loads(Path("pyproject.toml").read_text())["project"]["optional-dependencies"]


def requirements(extra):
    for requirement in EXTRAS[extra]:
        if requirement.startswith("howdah["):
            for other in requirement.removeprefix("howdah[").removesuffix("]").split(","):
                yield from requirements(other)
        else:
            yield requirement


print(*requirements(sys.argv[1]), sep="\n")
