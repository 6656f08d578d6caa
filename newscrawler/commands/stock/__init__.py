"""Scrapy's own commands, with the user's settings applied before they start.

Some of them run no add-on, and in the others `-s ADDONS=...` would replace the project's.
Scrapy names a command after its module, so each needs one.
"""
