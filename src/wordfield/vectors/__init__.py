"""`Vectors`: words, a matrix, and the questions that they answer."""
