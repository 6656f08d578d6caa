"""What the crawler makes of a page and why, from the code that the crawl runs."""

from newscrawler.explaining.explanation import Explanation, Kind, explain
from newscrawler.explaining.rendering import render
from newscrawler.explaining.suggesting import suggest

__all__ = ["Explanation", "Kind", "explain", "render", "suggest"]
