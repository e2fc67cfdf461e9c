"""Chinese verse: its rules, and a search for poems that keep them."""
