"""What the components of one crawl share, and what the user sees of it."""
