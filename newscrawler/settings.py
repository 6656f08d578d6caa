"""Scrapy's settings module: the defaults, under whatever the user's file and environment set."""

from newscrawler import defaults
from newscrawler.errors import Fatal
from newscrawler.extensions import config

try:
    globals().update({name: value for name, value in vars(defaults).items() if name.isupper()})
    for _name, _value in config.user_settings(vars(defaults)).items():
        # A user's own header, pipeline or middleware joins the project's.
        _default = globals().get(_name)
        _both_tables = isinstance(_default, dict) and isinstance(_value, dict)
        globals()[_name] = _default | _value if _both_tables else _value
except Fatal as error:
    raise SystemExit(str(error)) from None
