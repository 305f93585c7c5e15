"""Input past these sizes is refused. docs/reference/limits.md states them."""

MAX_DOCUMENT_BYTES = 64 << 20
MAX_LABELS = 1_000_000
MAX_LABEL_CHARACTERS = 1_000
MAX_FIELDS = 50
MAX_NGRAMS = 8
MAX_THREADS = 1_024
MAX_NESTING = 100
MAX_EXPANSION, MAX_EXPANSION_FROM_BYTES = 500, 128 << 20  # how far a compressed file may unpack
MAX_SUGGESTIONS = 5_000
MAX_BYTES_TO_LABEL = 2 << 30
MAX_WEIGHT = 1_000_000
