"""Skip-gram and CBOW, with or without subwords."""
