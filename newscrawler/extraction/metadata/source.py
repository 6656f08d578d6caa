"""The source credit (来源): who first published a story that this site carries."""

import re

from newscrawler.extraction.metadata.candidates import Candidate, declared_text
from newscrawler.extraction.metadata.credits import credits
from newscrawler.extraction.metadata.lines import Surroundings
from newscrawler.extraction.page import Page

SOURCE_TAGS = ("contentsource", "source", "mediaid", "article:source")
_NO_SOURCE = re.compile(
    r"^(?:未知|不详|暂无|无|null|\W*|\d+)$|^https?:|字号|字体|分享|打印|浏览|点击"
)
_AFTER_CHINESE = re.compile(r"(?<=[\u4e00-\u9fff》）]) ")


def source_candidates(page: Page, around: Surroundings, language: str) -> list[Candidate[str]]:
    found = _named(list(credits(around.below + around.above, "source")), "dateline", 3.0)
    for tag in SOURCE_TAGS:
        if content := page.meta(tag):
            found += _named([declared_text(content)], f"meta {tag}", 2.0)
    # Elsewhere, a source named below the opening is that of a chart or a picture.
    if not found and language == "zh":
        found = _named(list(credits(around.further, "source")), "credit after the story", 1.0)
    return found


def _named(values: list[str], origin: str, weight: float) -> list[Candidate[str]]:
    names = (_AFTER_CHINESE.split(value.partition("\t")[0])[0].strip() for value in values)
    return [
        Candidate(n, origin, weight) for n in names if len(n) <= 60 and not _NO_SOURCE.search(n)
    ]
