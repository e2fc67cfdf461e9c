"""Text to tokens, and tokens to an encoded `Corpus`."""
