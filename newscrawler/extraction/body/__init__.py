"""Finds the story's text among everything else on a page."""

from collections import Counter

from newscrawler.extraction.body.layout import Box, Layout, Line


def find_body(layout: Layout) -> list[Line]:
    prose = [line for line in layout.lines if line.link_share < 0.5 and not line.box.role]
    scores: Counter[Box] = Counter()
    for line in prose:
        holder = line.box.parent if line.box.tag == "p" else line.box
        if holder and line.size > 40 and not holder.role:
            scores[holder] += line.size
    if not scores:
        return []
    best = scores.most_common(1)[0][0]
    return [line for line in prose if best.start <= line.index < best.end]
