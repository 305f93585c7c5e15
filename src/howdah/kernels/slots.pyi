from typing import Any

from howdah.kernels.tokenize import Vocabulary

class Slots:
    def __init__(self, scorer: Any, vocabulary: Vocabulary) -> None: ...
    def make_index(self, most_bytes: int) -> None: ...
