"""Tell a prefix or suffix that a site puts on all its headlines from one story's new headline."""

import re
from collections.abc import Sequence

from newscrawler.core.traits import NUMBER, form_key
from newscrawler.frontier.sites import Site
from newscrawler.storage.rechecks import Watch

Affix = tuple[str, str]

# Chinese needs no mark between a label and its headline.
_LABEL_MARK = re.compile(r"[^\w\s]|_|\w\n")


def was_the_sites(affix: Affix, site: Site, others: Sequence[str]) -> bool:
    """Of one that is gone or has another number. `others` are the seed's stored headlines."""
    # The latest may have come since the change.
    having = sum(has(each, affix) for each in others)
    return having >= max(2, 0.75 * len(others)) or _key(affix) in site.memory.roaming_lines


async def is_the_sites(affix: Affix, watch: Watch, site: Site, size: int) -> bool | None:
    """Of one that is new. None if no other story has been read beside this one to tell.

    `size` is that of the response, which is held meanwhile.
    """
    link = watch.queued
    await site.wait_for_peers(size)
    others, new = site.headlines_beside(link.url_id)
    # A row brings a look only if few have changed with it, so those read beside it prove nothing.
    is_singled_out = watch.has_new_row and (not link.link.title or has(link.link.title, affix))
    if _key(affix) in site.memory.roaming_lines and not is_singled_out:
        return sum(not has(each, affix) for each in others) <= len(others) / 5
    witnesses = others if is_singled_out else others[-max(2, new) :]
    if witnesses and all(has(each, affix) for each in witnesses):
        site.note_roaming_line(_key(affix))
        # So a headline without it will have been read since, and speak against it.
        site.memory.headlines = {k: it for k, it in site.memory.headlines.items() if has(it, affix)}
        return True
    return (
        None if _LABEL_MARK.search("\n".join(affix)) and not (new or watch.has_new_row) else False
    )


def _key(affix: Affix) -> int:
    return form_key("\n".join(affix))


def has(title: str, affix: Affix) -> bool:
    """Whatever its numbers are."""
    title, prefix, suffix = (NUMBER.sub("#", it) for it in (title, *affix))
    return title.startswith(prefix) and title.endswith(suffix)
