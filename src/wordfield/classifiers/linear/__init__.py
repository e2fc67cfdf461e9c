"""The linear scorers: an SVM on n-grams, and ridge regression on mean vectors."""
