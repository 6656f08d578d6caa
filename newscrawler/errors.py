"""Errors whose message is written for the user."""


class Fatal(Exception):
    """Ends the command with this one sentence and no traceback."""


class Refused(Exception):
    """A URL cannot be used. The message is the reason recorded for it; the crawl goes on."""


class NotAnArticle(Refused):
    """A page that holds no story: a list, a consent wall, a login form, a bot challenge."""
