"""Bring a page to `explain`, with all that a crawl would know of it, and store nothing."""
