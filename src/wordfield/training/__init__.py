"""Corpus in, `Vectors` out."""
