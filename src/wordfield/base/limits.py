"""How large an input may be. Each limit is far above real use, and `docs/limits.md` states it."""

# Vectors
MOST_DIM = 100_000
MOST_TRAINED_DIM = 10_000
MOST_WORDS = 100_000_000
MOST_WORD_BYTES = 1 << 20
MOST_VECTOR_LINE_BYTES = 1 << 23
MOST_NGRAM_LENGTH = 1_000
MOST_SPELT_BYTES = 1 << 12  # Of a word, that give n-grams.

# Text, after decompression
MOST_UNBROKEN_CHARACTERS = 1 << 24
MOST_LINE_CHARACTERS = 1 << 26  # Of a table, or of queries. Plain text is read in pieces, so its lines have no limit.
MOST_JSON_CHARACTERS = 1 << 30
MOST_LIST_CHARACTERS = 1 << 28

# Models and maps
MOST_LABELS = 2_000
MOST_EXAMPLES = (1 << 24) - 1
MOST_EXAMPLE_TOKENS = 500_000_000
MOST_MAP_WORDS = 100_000
