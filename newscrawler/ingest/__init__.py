"""Read WARC files into the archive, with no request."""
