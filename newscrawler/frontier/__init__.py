"""Which lists to read, how far and how often, and which of their links to fetch."""
