"""Running the classifiers that fastText trained."""
