"""Stories with no address of their own, which a click on their row shows in the list's page."""

from newscrawler.discovery.wording import is_read_more
from newscrawler.downloads.browser.pager import Pager
from newscrawler.downloads.browser.sitting import LOOK, STARE, Rows, Sitting
from newscrawler.errors import ROW_GONE, Failed

# How far down its list a row is looked for.
MOST_PAGES = 100
# In Latin letters: more than a tooltip or a "please wait" has, and the most that a teaser has.
_A_STORY, _A_TEASER = 60, 600

Groups = list[tuple[str, list[str]]]


async def kind_that_opens(pager: Pager, rows: Rows) -> str | None:
    """Of the page's longest group of rows, if they do. The list is left as it was."""
    tab = pager.sitting.tab
    for kind, names in (await tab.ask(Groups, "rowNames", vars(rows)))[:1]:
        await pager.find_place()
        # Not the first, whose story a pane may show from the start.
        size, _ = await _click(pager.sitting, rows, names[-1])
        await pager.find_place()
        return kind if size >= _A_STORY else None
    return None


async def open_story(sitting: Sitting, name: str) -> None:
    """Turn the loaded list to the row of that name, and click it. Raises `Failed`."""
    rows, seen = Rows(clicks_inert=True), dict[str, None]()

    async def has_new_rows() -> bool:
        groups, count = await sitting.tab.ask(Groups, "rowNames", vars(rows)), len(seen)
        rows.kinds = rows.kinds or [kind for kind, _ in groups[:1]]
        seen.update((each, None) for _, names in groups for each in names)
        return len(seen) > count

    if not await has_new_rows():
        await sitting.tab.settle(STARE)
        await has_new_rows()
    pager = Pager(sitting, follows_links=True)
    for _ in range(MOST_PAGES - 1):
        if name in seen or not await pager.turn(has_new_rows):
            break
    if name not in seen:
        raise sitting.traffic.trouble or Failed(ROW_GONE, transient=True)
    size, labels = await _click(sitting, rows, name)
    if size < _A_STORY and name == next(iter(seen)) and len(seen) > 1:
        # A pane shows it already, and so tells it from the rest only after another.
        await _click(sitting, rows, list(seen)[1])
        size, labels = await _click(sitting, rows, name)
    if size < _A_TEASER and True in (onward := list(map(is_read_more, labels))):
        await sitting.tab.ask(bool, "followLink", onward.index(True))
        await sitting.tab.settle(LOOK)


async def _click(sitting: Sitting, rows: Rows, name: str) -> tuple[int, list[str]]:
    """How much text that has brought, and the labels of the links in it."""
    opened: tuple[int, list[str]] = 0, []
    sitting.traffic.begin_press()
    if await sitting.tab.ask(bool, "openRow", vars(rows), name):
        for quiet in (LOOK, STARE):
            await sitting.tab.settle(quiet)
            opened = await sitting.tab.ask(tuple[int, list[str]], "whatOpened")
            if opened[0] >= _A_STORY:
                break
    return opened
