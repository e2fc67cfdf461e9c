"""A feed-forward model of the next token. Loading one, and its word vectors, needs no PyTorch."""
