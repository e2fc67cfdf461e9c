"""Maps of words, the explorer page, and charts of a model."""
