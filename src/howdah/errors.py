"""The one exception that users need to know."""

from collections.abc import Iterable


class HowdahError(ValueError):
    """Bad input or settings. The message names the cause, the place and the cure."""


def quoted(value: object, width: int = 60) -> str:
    """A user's value as it appears in a message: short, and with control characters spelled out."""
    text = repr(value)
    return text if len(text) <= width else f"{text[: width - 4]}...{text[-1]}"


def listed(values: Iterable[object], most: int = 20) -> str:
    names = [quoted(value, 40) for value in values]
    return ", ".join(names[:most]) + (f" and {len(names) - most:,} more" if len(names) > most else "")
