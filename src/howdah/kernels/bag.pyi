from howdah.arrays import Array
from howdah.kernels.texts import Texts
from howdah.kernels.tokenize import Tokenizer
from howdah.kernels.vocabulary import Vocabulary

class Bag(Tokenizer):
    def __init__(
        self,
        tables: int | None,
        ngrams: int,
        unspaced_ngrams: int = 0,
        damped: bool = False,
        length: str = "none",
        vocabulary: Vocabulary | None = None,
        has_fields: bool = False,
    ) -> None: ...
    def vectors(
        self, texts: Texts, damp_plain_values: bool | None = None
    ) -> tuple[Array, Array, Array, Array, Array]: ...
