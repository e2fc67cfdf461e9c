"""How large an input may be. Each limit is far above real use, and `docs/limits.md` states it."""

# Vectors
MAX_DIM = 100_000
MAX_TRAINED_DIM = 10_000
MAX_WORDS = 100_000_000
MAX_WORD_BYTES = 1 << 20
MAX_VECTOR_LINE_BYTES = 1 << 23
MAX_NGRAM_LENGTH = 1_000
MAX_NGRAM_WORD_BYTES = 1 << 12  # Of a word, that give n-grams.

# Text, after decompression
MAX_UNBROKEN_CHARACTERS = 1 << 24
MAX_LINE_CHARACTERS = 1 << 26  # Of a table, or of queries. Plain text is read in pieces, so its lines have no limit.
MAX_JSON_CHARACTERS = 1 << 30
MAX_LIST_CHARACTERS = 1 << 28

# Models and maps
MAX_LABELS = 2_000
MAX_EXAMPLES = (1 << 24) - 1
MAX_EXAMPLE_TOKENS = 500_000_000
MAX_MAP_WORDS = 100_000
MAX_REPEATS = 1_000
MAX_PERIODS = 30
MAX_SHUFFLES = 20_000
MAX_TOPICS = 1_000
MAX_PICTURE_INCHES = 50
MAX_PICTURE_PIXELS = 250_000_000
