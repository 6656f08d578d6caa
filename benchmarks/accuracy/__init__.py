"""Accuracy on real pages with known answers. docs/extraction.md says how to run it."""
