"""`make bench`: one module a benchmark, each with a `run(options)` that yields its figures."""

import warnings

# Importing trafilatura warns of a kind of proxy that nothing here uses.
warnings.filterwarnings("ignore", "SOCKS support")
