"""Results with their uncertainty: repeats on resampled text, change between periods, bias, and passages."""
