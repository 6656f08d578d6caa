"""The story that breaks after the first crawl, for the demo's alert to tell of."""

from datetime import datetime

from demo import site

NAME, QUERY, HOOK = "seal", "seal* -cricket", "/hook"
TEXT = """
The seal that closed the slipway for three days woke up this morning, looked at the queue of boats,
and moved to the fuel jetty.

The harbour office has moved its cones after it. Boats may launch again from noon, provided that
they need no fuel.

A spokesman said that talks with the seal were continuing, and that fish had not been ruled out.
"""


def breaking(now: datetime) -> site.Story:
    title = "Seal wakes up, and closes the fuel jetty instead"
    time = now.replace(second=0, microsecond=0)
    return site.Story("harbour", "seal-wakes", title, "Harbour Desk", time, TEXT)
