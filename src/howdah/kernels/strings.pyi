from typing import Any

from howdah.arrays import Array

def end_to_end(values: list[Any], kind: type) -> tuple[Array, Array, Array] | None: ...
