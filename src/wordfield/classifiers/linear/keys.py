"""How a feature's key is made: a kind, then a hash. Saved models depend on all of this."""

import numpy as np

HASH_BITS = 37
WORD, BIGRAM, NGRAM, BIAS = (kind << HASH_BITS for kind in range(4))
MULTIPLIERS = np.uint64(0x9E3779B97F4A7C15), np.uint64(0xC2B2AE3D27D4EB4F), np.uint64(0xD6E8FEB86659FD93)
BIAS_VALUE = 0.3  # Of the feature that every sentence has.
BOUNDARY = 1  # The hash of the padding before and after each sentence.
MIN_N, MAX_N, CJK_WIDTH = 2, 5, 2
MAX_WORD_BYTES = 200  # Bytes of a token that give n-grams.
