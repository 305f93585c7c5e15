"""What a user can choose about a model. All of it is saved with the model."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, get_args

from howdah.errors import HowdahError, quoted
from howdah.fields import fields_named
from howdah.limits import MAX_NGRAMS
from howdah.refusals import NAMED_ALGORITHM, NAMED_WEIGHTING, refuse_clashes

AlgorithmName = Literal["auto", "bayes", "cbayes"]
WeightingName = Literal["log-tfidf", "classic", "mahout", "twcnb", "counts"]
TokenizerName = Literal["unicode", "whitespace"]
LettersName = Literal["auto", "on", "off"]

# Outside this range, single-precision weights lose either the sums or the smoothing.
SMALLEST_ALPHA, LARGEST_ALPHA = 1e-10, 1e6


@dataclass(frozen=True)
class Settings:
    algorithm: AlgorithmName = "auto"
    weighting: WeightingName = "log-tfidf"
    alpha: float | None = None  # None leaves it to tuning
    ngrams: int = 2
    tokenizer: TokenizerName = "unicode"
    min_df: int = 1
    min_count: int = 1
    multi_label: bool = False
    refine: bool = False
    balance: bool = False
    letters: LettersName = "auto"
    encoder: str | None = None
    fields: Sequence[str] = ()  # each a column's name, which may end in a colon and a kind

    def __post_init__(self) -> None:
        check_choice("algorithm", self.algorithm, AlgorithmName)
        check_choice("weighting", self.weighting, WeightingName)
        check_choice("letters", self.letters, LettersName)
        check_choice("tokenizer", self.tokenizer, TokenizerName)
        if self.alpha is not None:
            self._check_number("alpha", Real, SMALLEST_ALPHA, LARGEST_ALPHA)
        self._check_number("ngrams", Integral, 1, MAX_NGRAMS)
        self._check_number("min_df", Integral, 1, 10**9)
        self._check_number("min_count", Integral, 1, 10**9)
        for name in ("multi_label", "refine", "balance"):
            object.__setattr__(self, name, bool(getattr(self, name)))
        if self.encoder is not None:
            object.__setattr__(self, "encoder", str(self.encoder))
        object.__setattr__(self, "fields", tuple(map(str, fields_named(self.fields))))
        refuse_clashes(*self.facts)

    def _check_number(self, name: str, kind: Any, lowest: float, highest: float) -> None:
        value: Any = getattr(self, name)
        if isinstance(value, bool) or not isinstance(value, kind) or not lowest <= value <= highest:
            noun = "a whole number" if kind is Integral else "a positive number"
            raise HowdahError(f"{flag(name)} must be {noun} from {lowest:g} to {highest:g}, not {quoted(value)}.")
        # 1, 1.0 and NumPy's 1 must give the same model file.
        object.__setattr__(self, name, type(lowest)(value))

    @property
    def facts(self) -> list[str]:
        """In the words of refusals.py."""
        facts = [f"{flag(name)} {getattr(self, name)}" for name in ("algorithm", "weighting", "letters")]
        facts += [flag(name) for name in ("multi_label", "refine", "balance", "encoder") if getattr(self, name)]
        facts += ["--field"] * bool(self.fields)
        facts += [NAMED_ALGORITHM] * (self.algorithm != "auto")
        return facts + [NAMED_WEIGHTING] * (self.weighting != "log-tfidf")

    @property
    def formula(self) -> str:
        """For a label against the rest, Bayes and Complement Bayes are the same."""
        return "one-vs-rest" if self.multi_label else self.algorithm

    @property
    def may_spell(self) -> bool:
        """A named algorithm or weighting keeps the scores of its own formula."""
        return self.letters != "off" and (self.algorithm, self.weighting) == ("auto", "log-tfidf")

    @property
    def allows_fields(self) -> bool:
        return (self.algorithm, self.weighting, self.refine) == ("auto", "log-tfidf", False)

    @property
    def prunes(self) -> bool:
        return self.min_df > 1 or self.min_count > 1


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def check_choice(name: str, value: object, choices: object) -> None:
    if value not in get_args(choices):
        raise HowdahError(f"{flag(name)} must be one of {', '.join(get_args(choices))}, not {quoted(value)}.")
