"""Sentence classifiers: one or more scorers, and a calibrated layer that combines their scores."""
