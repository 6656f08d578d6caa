"""Decoding, parsing and checking happen in worker processes, off the reactor."""
