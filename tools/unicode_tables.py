"""Writes the tables of the `unicode` tokenizer, src/howdah/kernels/unicode2.npz.

Other tables cut other words, so a model names its version, and a released version is never written again.
They were made with Python 3.13 (normalisation of Unicode 15.1) and regex 2026.12.32 (classes of Unicode 18).
fold.pyx describes their layout.
"""

import sys
import unicodedata
from pathlib import Path

import numpy as np
import regex

SEPARATOR, WORD, MARK, SOLO, FLAG = range(5)
ATTACHES, EXPANDS = 8, 16
BLOCK = 128
HANGUL_SYLLABLES = range(0xAC00, 0xD7A4)
HANGUL_VOWELS_AND_FINALS = [*range(0x1161, 0x1176), *range(0x11A8, 0x11C3)]

UNSPACED = (
    r"[\p{Line_Break=SA}\p{Ideographic}\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}"
    r"\p{Javanese}\p{Balinese}\u30fc\u3031-\u3035]"
)
CLASSES = [
    (regex.compile(r"\p{Regional_Indicator}"), FLAG),
    (regex.compile(r"\p{M}"), MARK),
    (regex.compile(rf"[\p{{Extended_Pictographic}}\p{{Emoji_Modifier}}]|(?=[\p{{L}}\p{{Nl}}]){UNSPACED}"), SOLO),
    (regex.compile(r"[\p{L}\p{N}]"), WORD),
]
# Invisible characters, the Arabic tatweel, and the marks that Arabic and Hebrew are mostly written without.
DROPPED = regex.compile(
    r"\p{Default_Ignorable_Code_Point}|\u0640|(?=\p{Mn})[\u0591-\u05c7\u0610-\u06ff\u08ca-\u08ff\ufb1e]"
)
# Letters that writers, keyboards or case folding confuse. The Arabic ones follow Lucene's normalisers.
ALIKE = {
    0x0131: 0x0069,  # dotless i
    0x0671: 0x0627,  # alef wasla
    0x0649: 0x064A,  # alef maksura, Farsi yeh and yeh barree
    0x06CC: 0x064A,
    0x06D2: 0x064A,
    0x06A9: 0x0643,  # keheh
    0x0629: 0x0647,  # teh marbuta, ae and heh goal
    0x06D5: 0x0647,
    0x06C1: 0x0647,
}
GREEK_LETTERS = [*map(chr, range(0x03B1, 0x03CA))]
# Marks that vanish after certain letters: Greek accents and breathings, and the dot of a Turkish capital I.
SWALLOWED = [(letter, mark) for letter in GREEK_LETTERS for mark in "\u0300\u0301\u0304\u0306\u0308\u0313\u0314\u0342"]
SWALLOWED += [("i", "\u0307")]


def decomposed(character):
    text = character
    for _ in range(2):  # folding can uncover a compatibility form, and the reverse
        text = unicodedata.normalize("NFKD", text).casefold()
    kept = ""
    for part in DROPPED.sub("", unicodedata.normalize("NFKD", text)).translate(ALIKE):
        if not unicodedata.combining(part) or (kept[-1:], part) not in SWALLOWED:
            kept += str(unicodedata.decimal(part, part))
    return kept


def class_of(character):
    return next((kind for pattern, kind in CLASSES if pattern.match(character)), SEPARATOR)


def compositions():
    for code in range(sys.maxunicode + 1):
        parts = unicodedata.decomposition(chr(code)).split()
        if len(parts) == 2 and not parts[0].startswith("<") and unicodedata.is_normalized("NFC", chr(code)):
            yield int(parts[0], 16), int(parts[1], 16), code


def main():
    if unicodedata.unidata_version != "15.1.0":
        sys.exit("Run this with Python 3.13.")
    composed = {(first, second): code for first, second, code in compositions()}
    composed |= {(ord(letter), ord(mark)): ord(letter) for letter, mark in SWALLOWED}
    pairs = sorted((*pair, code) for pair, code in composed.items())
    second_halves = {second for _, second, _ in pairs} | set(HANGUL_VOWELS_AND_FINALS)
    entries = np.zeros((sys.maxunicode + 1, 2), np.uint32)
    expansions = [0, 0]  # position 0 stands for "unchanged", and position 1 is the empty expansion
    for code in range(sys.maxunicode + 1):
        character = chr(code)
        parts = character if code in HANGUL_SYLLABLES else decomposed(character)
        folded = unicodedata.normalize("NFC", parts)
        entry = (ord(folded) ^ code) << 8 | class_of(folded) if len(folded) == 1 else EXPANDS
        if not parts or unicodedata.combining(parts[0]) or ord(parts[0]) in second_halves:
            entry |= ATTACHES
        position = 0 if parts == character else len(expansions) if parts else 1
        if position > 1:
            expansions += [len(parts), *map(ord, parts)]
        entries[code] = entry, position << 8 | unicodedata.combining(character)
    blocks, block_of = np.unique(entries.reshape(-1, BLOCK, 2), axis=0, return_inverse=True)
    np.savez_compressed(
        Path(__file__).parent.parent / "src/howdah/kernels/unicode2.npz",
        blocks=block_of.ravel().astype(np.uint16),
        entries=blocks[:, :, 0].ravel(),
        details=blocks[:, :, 1].ravel(),
        expansions=np.array(expansions, np.uint32),
        pairs=np.array([first << 21 | second for first, second, _ in pairs], np.uint64),
        composites=np.array([code for _, _, code in pairs], np.uint32),
    )


if __name__ == "__main__":
    main()
