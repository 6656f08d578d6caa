"""Tell a prefix or suffix that a site puts on all its headlines from one story's new headline."""

import re

from newscrawler.core.traits import line_key
from newscrawler.frontier.sites import Site
from newscrawler.storage.rechecks import Watch

Affix = tuple[str, str]

_LABEL_MARK = re.compile(r"[^\w\s]|_")


async def is_the_sites(
    affix: Affix, title: str, watch: Watch, site: Site, size: int
) -> bool | None:
    """None if it may be, and no other story has been read beside this one to tell.

    `size` is that of the response, which is held meanwhile.
    """
    key, link = line_key("\n".join(affix)), watch.queued
    # A row brings a look only if few have changed with it, so those read beside it prove nothing.
    is_singled_out = watch.has_new_row and _has(link.link.title or "", affix)
    if key in site.memory.roaming_lines and not is_singled_out:
        return True
    if not _has(title, affix):
        return False
    await site.wait_for_peers(size)
    others, new = site.headlines_beside(link.url_id)
    witnesses = others if is_singled_out else others[-max(2, new) :]
    if witnesses and all(_has(each, affix) for each in witnesses):
        site.note_roaming_line(key)
        return True
    return None if _LABEL_MARK.search("".join(affix)) and not (new or watch.has_new_row) else False


def _has(title: str, affix: Affix) -> bool:
    return title.startswith(affix[0]) and title.endswith(affix[1])
