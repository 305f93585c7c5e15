import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from howdah.kernels.texts import Texts
from howdah.kernels.written import written_hashes

G, H, WORD = 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179, 2**64 - 1
# Spaces of all kinds, marks that compose or are reordered, jamo, and characters that NFC replaces.
ODD = " \t\n\r\x0b\x1c\x85\xa0\u2000\u3000aA+é\u0301\u0323\u212b\u1100\u1161\u11a8가\uf900水😡\u0e38\u0e48\x00"
texts = st.lists(st.text(ODD, max_size=6) | st.text("ab  ", max_size=40) | st.text(max_size=3), max_size=8).map("".join)


def mix(a, b):
    return a * b >> 64 ^ a * b & WORD


def by_the_specification(text):
    data = " ".join(unicodedata.normalize("NFC", text).split()).encode()
    state = len(data)
    for start in range(0, len(data), 16):
        x, y = (int.from_bytes(data[at : at + 8], "little") for at in (start, start + 8))
        state = mix(state ^ mix(x ^ G, y ^ H), G)
    return state


@given(st.lists(texts, max_size=20))
def test_the_hash_is_that_of_the_text_in_nfc_with_single_spaces(some):
    forms = [*some, *(unicodedata.normalize("NFD", f" {text}\n") for text in some)]
    for _ in range(2):  # the second time, their characters are known
        assert written_hashes(Texts.from_strings(forms)).tolist() == list(map(by_the_specification, some)) * 2
