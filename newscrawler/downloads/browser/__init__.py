"""Headless Chromium, for pages that scripts draw. Imported when the first such page is met.

Chromium has no network of its own. Whatever a page asks for is downloaded by Scrapy.
"""
