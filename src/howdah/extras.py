"""Imports what an optional feature needs."""

from importlib import import_module
from typing import Any

from howdah.errors import HowdahError


def require(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise HowdahError(
            f'This needs the {extra} extra ({error.name} is missing). In a clone, run: pip install ".[{extra}]"'
        ) from None
