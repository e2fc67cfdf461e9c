"""From vectors to points on a plane."""
