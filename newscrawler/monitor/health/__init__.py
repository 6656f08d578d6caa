"""Whether each seed is still being collected, judged from what its visits brought."""
