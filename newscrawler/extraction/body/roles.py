"""What an element's tag and names say it is for."""

import re
from typing import Literal

from turbohtml import Element

Role = Literal["noise"]
_NOISE = re.compile("comment|share|related|footer|sidebar|caption|advert")


def role_of(element: Element, tag: str, classes: str) -> Role | None:
    noisy = tag in ("nav", "aside", "footer", "figcaption", "noscript") or _NOISE.search(classes)
    return "noise" if noisy else None
