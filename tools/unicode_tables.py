"""Writes the tables of the `unicode` tokenizer, src/howdah/kernels/unicode.npz.

The tables are part of the model format: other tables cut other words, so they change only with its version.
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
# Soft hyphens, joiners and variation selectors vanish. The zero-width space parts words, so it stays.
INVISIBLE = regex.compile(r"(?!\u200b)\p{Default_Ignorable_Code_Point}")


def decomposed(character):
    text = character
    for _ in range(2):  # folding can uncover a compatibility form, and the reverse
        text = unicodedata.normalize("NFKD", text).casefold()
    return INVISIBLE.sub("", unicodedata.normalize("NFKD", text))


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
    pairs = sorted(compositions())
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
        Path(__file__).parent.parent / "src/howdah/kernels/unicode.npz",
        blocks=block_of.ravel().astype(np.uint16),
        entries=blocks[:, :, 0].ravel(),
        details=blocks[:, :, 1].ravel(),
        expansions=np.array(expansions, np.uint32),
        pairs=np.array([first << 21 | second for first, second, _ in pairs], np.uint64),
        composites=np.array([code for _, _, code in pairs], np.uint32),
    )


if __name__ == "__main__":
    main()
