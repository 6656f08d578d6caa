"""A template as a response, in the reader's language and theme."""

import time
from typing import Any

from flask import Response, render_template

from newscrawler.monitor import preferences


def page(template: str, **values: Any) -> Response:
    shared = {"language": preferences.language(), "theme": preferences.theme(), "now": time.time()}
    html = render_template(template, **shared | values)
    # JSON columns can hold half a surrogate pair.
    response = Response(html.encode(errors="replace"), mimetype="text/html")
    response.vary.update(("Accept-Language", "Cookie"))
    preferences.remember(response)
    return response
