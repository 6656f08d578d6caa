"""`make demo`: crawl a small fictional site on loopback and show the result."""
