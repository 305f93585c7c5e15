"""The tokenizer and every formula again, in plain Python and dense, as an independent answer."""

import unicodedata
from collections import Counter
from math import log, sqrt

import regex

UNSPACED = r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]&&[\p{L}\p{Nl}]]"
SOLO = rf"[{UNSPACED}\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}]"
TOKEN = regex.compile(
    rf"(?V1)(?:\p{{RI}}\p{{M}}*){{1,2}}|{SOLO}\p{{M}}*|[[\p{{L}}\p{{N}}]--{SOLO}][[\p{{L}}\p{{N}}\p{{M}}]--{SOLO}]*"
)
LOWER = r"[^\p{ccc=0}\p{ccc=230}]*"  # marks that do not stand between a letter and one above it
ALIKE = str.maketrans(
    "\u0131\u0671\u0649\u06cc\u06d2\u06a9\u0629\u06d5\u06c1", "i\u0627\u064a\u064a\u064a\u0643\u0647\u0647\u0647"
)


def tokens(text):
    text = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold()).casefold()
    text = regex.sub(
        r"\p{Default_Ignorable_Code_Point}|ـ|(?=\p{Mn})[\u0591-\u05c7\u0610-\u06ff\u08ca-\u08ff\ufb1e]", "", text
    )
    text = regex.sub(r"\p{Nd}", lambda digit: str(int(digit[0])), text.translate(ALIKE))
    text = regex.sub(
        rf"(?<=[α-ω]{LOWER}\p{{ccc=230}}*)[\u0300\u0301\u0304\u0306\u0308\u0313\u0314\u0342]|(?<=i{LOWER})\u0307",
        "",
        text,
    )
    return TOKEN.findall(unicodedata.normalize("NFKC", text))


def bag(text, ngrams):
    words = tokens(text)
    return Counter(" ".join(words[i : i + n]) for n in range(1, ngrams + 1) for i in range(len(words) - n + 1))


def unit_length(values):
    length = sqrt(sum(value**2 for value in values.values())) or 1
    return {term: value / length for term, value in values.items()}


def document_values(counts, weighting, idf):
    squares = sum(count**2 for count in counts.values())
    match weighting:
        case "log-tfidf":
            return {j: x * idf[j] for j, x in unit_length({j: log(1 + c) for j, c in counts.items()}).items()}
        case "classic":
            return {j: c / sqrt(squares / len(counts)) * idf[j] for j, c in counts.items()}
        case "mahout":
            return {j: log(1 + c) / sqrt(squares) for j, c in counts.items()}
        case "twcnb":
            return unit_length({j: log(1 + c) * idf[j] for j, c in counts.items()})
    return counts


def scores(texts, labels, query, weighting, algorithm, alpha=1.0, ngrams=1, documents=None):
    """The score of each label, in sorted order. `documents` overrides the D of the idf."""
    bags, names, D = [bag(text, ngrams) for text in texts], sorted(set(labels)), documents or len(texts)
    df = Counter(term for counts in bags for term in counts)
    idf = {j: log((1 + D) / (1 + n)) + 1 if weighting == "log-tfidf" else log(D / n) for j, n in df.items()}
    W = {k: Counter() for k in names}
    for counts, k in zip(bags, labels, strict=True):
        for j, value in document_values(counts, weighting, idf).items():
            if weighting == "mahout":
                holders = sum(j in other for other, label in zip(bags, labels, strict=True) if label == k)
                value *= log(labels.count(k) / holders)
            W[k][j] += value
    V, Sk = len(df), {k: sum(W[k].values()) for k in names}
    S, mass = sum(Sk.values()), V if weighting in ("classic", "mahout") else alpha * V

    def Sj(j):
        return sum(W[k][j] for k in names)

    def weight(k, j):
        if algorithm == "bayes":
            return log((W[k][j] + alpha) / (Sk[k] + mass))
        return -log((Sj(j) - W[k][j] + alpha) / (S - Sk[k] + mass))

    q = {j: c for j, c in bag(query, ngrams).items() if j in df or weighting == "mahout"}
    if weighting == "log-tfidf":
        q = unit_length({j: log(1 + c) * idf[j] for j, c in q.items()})
    result = {k: sum(value * weight(k, j) for j, value in q.items()) for k in names}
    if weighting == "twcnb":
        result = {k: result[k] / sum(abs(weight(k, j)) for j in df) for k in names}
    if (weighting, algorithm) == ("counts", "bayes"):
        result = {k: result[k] + log(labels.count(k) / len(labels)) for k in names}
    if (weighting, algorithm) == ("mahout", "cbayes"):
        theta = {
            k: sum(log((Sj(j) + alpha) / (S - Sk[k] + V)) for j in df)
            + sum(log(1 - w / (0.5 * (S / V + len(names) * w))) for w in W[k].values() if w)
            for k in names
        }
        result = {k: result[k] * max(1, *map(abs, theta.values())) / abs(theta[k]) for k in names}
    return list(result.values())
