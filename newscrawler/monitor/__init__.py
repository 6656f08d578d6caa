"""The web pages, API, feed and metrics of `scrapy monitor`. All of it only reads."""
