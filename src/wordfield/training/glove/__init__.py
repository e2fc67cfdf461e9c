"""GloVe: count co-occurrences, then fit their logarithms."""
