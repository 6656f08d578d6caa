"""Scrapy's stats, of which every request changes a dozen."""

from scrapy.statscollectors import MemoryStatsCollector


class Stats(MemoryStatsCollector):
    # Scrapy's own wraps each access, to warn of an argument that it no longer needs.
    __getattribute__ = object.__getattribute__
