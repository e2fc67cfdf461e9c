"""The defaults that commands show. It imports nothing heavy."""

NEAR_COPY, SAME_MEANING = 0.8, 0.9  # Thresholds: a share of the words, and a cosine.
MAP_DOCUMENTS = 3000
