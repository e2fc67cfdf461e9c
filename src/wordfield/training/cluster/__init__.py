"""Training on Ray. Tasks keep no state, so Ray can repeat any that a worker did not finish."""
