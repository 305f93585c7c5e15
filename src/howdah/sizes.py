"""Sizes as people write them."""

import re

from howdah.errors import HowdahError, quoted


def parse_size(size: int | str, flag: str) -> int:
    """Bytes. 2MB is two million, and 2MiB a little more."""
    found = re.fullmatch(r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)(i?)b?", str(size).strip().lower())
    if not found:
        raise HowdahError(f"{flag} takes a size such as 500KB, 2MB or 4GiB, not {quoted(size)}.")
    return int(float(found[1]) * (1024 if found[3] else 1000) ** " kmgt".index(found[2] or " "))
