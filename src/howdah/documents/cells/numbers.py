"""Numbers as people save them, such as 1.234,50 or (12.00) or $5."""

import re
from decimal import Decimal

_CODES = "usd|eur|gbp|chf|jpy|cny|inr|cad|aud|nzd|sek|nok|dkk|pln|czk|huf|brl|mxn|zar|rub|krw|sgd|hkd"
_SHORT_NAMES = r"kr\.?|zł|kč|fr\.|rs\.?"
_UNIT = rf"(?:(?:[a-z]{{1,2}}\$|[$¢-¥₠-⃀元円%]|{_CODES}|{_SHORT_NAMES}) ?)?"
_NUMBER = (
    rf"(?i)(?P<open>\()?(?P<before>[-+−–] ?)?{_UNIT}(?P<inside>[-−–])?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’]++| (?=[0-9]))*+)"
    rf"(?:e(?P<power>[-+]?[0-9]{{1,2}}))? ?{_UNIT}(?P<after>-)?(?(open)\))"
    r"(?:(?<=[.,][0-9]{2}) ?(?:(?P<debit>dr|(?-i:S))|cr|(?-i:H)))?"  # a bank's debit or credit, in German S or H
)
# Thousands come in threes. In India, the higher groups come in twos.
_GROUPED = r"[1-9][0-9]{{0,2}}(?:(?P<gap>[{0}'’ ])(?:[0-9]{{2,3}}(?P=gap))*[0-9]{{3}})"
_WITH_MARK = {
    mark: rf"(?P<whole>{_GROUPED.format(other)}|[0-9]*)(?:[{mark}](?P<fraction>[0-9]*))?"
    for mark, other in (".,", ",.")
}
LOOKS_GROUPED = r"^(-?[1-9][0-9]{0,2}\.[0-9]{3})$"


def readings(cell: str) -> dict[str, str]:
    """The number under each decimal mark that fits the cell, in its plain form."""
    if not (found := re.fullmatch(_NUMBER, cell)):
        return {}
    signs = [found["open"], found["inside"], found["after"], found["debit"], (found["before"] or "+").strip("+ ")]
    numbers = {}
    for mark, pattern in _WITH_MARK.items():
        if (parts := re.fullmatch(pattern, found["digits"])) and sum(map(bool, signs)) < 2:
            digits = f"{re.sub('[^0-9]', '', parts['whole']) or 0}.{parts['fraction'] or 0}e{found['power'] or 0}"
            numbers[mark] = plain(Decimal(digits).copy_negate() if any(signs) else Decimal(digits))
    return numbers


def plain(number: Decimal) -> str:
    """With a decimal point and no more digits than it needs, except where it would look like thousands."""
    digits = f"{number:f}" if number else "0"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return f"{digits}0" if re.match(LOOKS_GROUPED, digits) else digits
