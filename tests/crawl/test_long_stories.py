"""Later looks at a story of several pages: conditional, and five unless it was edited."""

import re
from datetime import timedelta
from itertools import chain
from random import Random

import pytest

from tests.support import clock, prose
from tests.support.newsroom import PLACEHOLDER, Newsroom, faults
from tests.support.server import NOT_FOUND, Reply, redirect
from tests.support.sites import paragraphs

pytestmark = pytest.mark.slow

HOUR_DAY_WEEK_MONTH = 1, 23, 24 * 6, 24 * 30
CORRECTION = "An earlier version gave the wrong name for the quokka sanctuary."
LONG_NOTICE = [
    "Between midnight and dawn our machines travel by lorry to a cooler cellar across town, where "
    "thicker cables and quieter fans await them. Technicians will plug everything together again.",
    "Crosswords, recipes and horoscopes remain printable throughout. Subscribers keep their "
    "bookmarks, passwords and saved puzzles, and nobody is billed twice because of this journey.",
    "Anyone curious about racks, routers or diesel generators may drop by on Saturday, when tea "
    "and biscuits are served beside the loading ramp. Sturdy shoes are strongly recommended.",
]


class Serial(Newsroom):
    """One story for each of `lengths`, with so many pages."""

    def __init__(self, *lengths):
        super().__init__(len(lengths))
        # By path: a function that gives the time of update.
        self.updates = {}
        for story, length in zip(self.stories, lengths, strict=True):
            random = Random(story.path)
            story.parts = [[prose.paragraph(random, "en") for _ in "123"] for _ in range(length)]
            self.edited(story, revision=1)

    def edited(self, story, revision=2):
        story.paragraphs, story.revision = list(chain(*story.parts)), revision

    def address(self, story, part):
        return story.path.replace(".html", f"_{part + 1}.html") if part else story.path

    def article(self, story, part=0):
        text = paragraphs(story.parts[part]) + self.feet.get(self.address(story, part), "")
        more = f'<a href="{self.address(story, part + 1)}">{part + 2}</a>'
        pager = f'<div class="pages"><b>{part + 1}</b> {more * (part + 1 < len(story.parts))}</div>'
        main = f'<h1>{story.title}</h1>{self.stamp(story)}<div class="text">{text}</div>{pager}'
        if updated := self.updates.get(story.path):
            main += f'<meta itemprop="dateModified" content="{updated().isoformat()}">'
        return self.frame(story.title, f"<article>{main}</article>")

    def other(self, path):
        if not (found := re.fullmatch(r"(.*)_(\d+)\.html", path)):
            return super().other(path)
        story, part = self.by_path[f"{found[1]}.html"], int(found[2]) - 1
        return self.article(story, part) if part < len(story.parts) else None

    def asked(self, story):
        """Each request as the number of its page, and its status."""
        stem = story.path.removesuffix(".html")
        found = ((re.match(rf"{stem}(?:_(\d+))?\.", hit.path), hit) for hit in self.hits)
        return [(int(page[1] or 1), hit.status) for page, hit in found if page]

    def pages_asked(self):
        return [[page for page, _ in self.asked(story)] for story in self.stories]


def stored(crawler, *lengths, etags=True, **settings):
    site = Serial(*lengths)
    site.etags = etags
    crawler.seeds(site).crawl(**settings)
    assert not faults(crawler.table(), [site])
    site.hits.clear()
    return site


def visit(crawler, *pauses, **settings):
    for hours in pauses:
        clock.jump(hours=hours)
        crawler.crawl(**settings)


@pytest.mark.parametrize("status", [304, 200])
def test_a_calm_story_gets_five_requests_at_most(any_crawler, status):
    site = stored(any_crawler, 1, 2, 3, 4, 12, etags=status == 304)
    visit(any_crawler, *HOUR_DAY_WEEK_MONTH)
    assert site.pages_asked() == [
        [1, 1, 1],
        [1, 1, 1, 2],
        [1, 1, 1, 2, 3],
        [1, 1, 1, 2, 4],
        [1, 1, 1, 2, 12],
    ]
    assert {answer for story in site.stories for _, answer in site.asked(story)} == {status}
    assert not faults(any_crawler.table(), [site])


@pytest.mark.parametrize("has_validators", [True, False])
def test_an_edit_of_a_later_page_alone_is_found(crawler, has_validators):
    site = stored(crawler, 2, 3, 3, *[8] * 7, etags=has_validators)
    visit(crawler, 1)
    edited_at = clock.now()
    for story, part in zip(site.stories, (1, 1, 2, *range(1, 8)), strict=True):
        story.parts[part].append(f"{CORRECTION} {prose.headline(Random(story.path), 'en')}.")
        site.edited(story)
        if 1 < part < len(story.parts) - 1:  # five requests do not reach these
            site.updates[story.path] = lambda: edited_at
    visit(crawler, *HOUR_DAY_WEEK_MONTH[1:])
    assert not faults(crawler.table(), [site])
    assert [len(pages) for pages in site.pages_asked()] == [4, 5, 5, 12, *[10] * 5, 12]


def test_an_edit_that_moves_the_page_breaks_after_it_shows_on_the_last_page(crawler):
    site = stored(crawler, 8)
    [story] = site.stories
    story.paragraphs.insert(13, CORRECTION)
    story.parts = [story.paragraphs[at : at + 3] for at in range(0, 25, 3)]
    site.edited(story)
    visit(crawler, *HOUR_DAY_WEEK_MONTH)
    assert not faults(crawler.table(), [site])


def test_a_time_of_update_that_is_the_sites_clock_brings_no_other_page(crawler):
    site = stored(crawler, 8)
    site.updates[site.stories[0].path] = clock.now
    visit(crawler, *HOUR_DAY_WEEK_MONTH)
    assert site.pages_asked() == [[1, 1, 1, 2, 8]]


def test_a_sign_of_change_brings_the_later_pages_at_once(crawler):
    site = stored(crawler, 2, 2)
    made_anew, listed_anew = site.stories
    for story in site.stories:
        story.parts[1][1] += f" {CORRECTION}"
        site.edited(story)
    site.feet[made_anew.path] = "<!-- made anew -->"
    title, listed_anew.title = listed_anew.title, f"{listed_anew.title} corrected"
    site.routes["/latest/"], listed_anew.title = site.page("/latest/"), title
    visit(crawler, 1)
    assert not faults(crawler.table(), [site])
    visit(crawler, *HOUR_DAY_WEEK_MONTH[1:])
    assert site.pages_asked() == [[1, 2, 1, 1, 2]] * 2


def test_no_version_is_stored_with_a_page_that_was_not_asked_for(crawler):
    site = stored(crawler, 2, 3, 8)
    for story in site.stories:
        story.parts[0][0] += " The mayor has since resigned."
        story.parts[1][0] += f" {CORRECTION}"
        site.edited(story)
    visit(crawler, 1)
    assert not faults(crawler.table(), [site])
    visit(crawler, *HOUR_DAY_WEEK_MONTH[1:])
    every = [[*range(1, length + 1)] for length in (2, 3, 8)]
    assert site.pages_asked() == [[*pages, 1, *pages[:2], *pages[2:][-1:]] for pages in every]
    assert [status for _, status in site.asked(site.stories[2])] == [200] * 2 + [304] * 10


def test_text_that_flows_on_to_fewer_pages_is_read_as_it_now_is(crawler):
    site = stored(crawler, 5)
    visit(crawler, 1, 23)
    [story] = site.stories
    story.parts = [story.parts[0] + story.parts[1], story.parts[2], story.parts[3] + story.parts[4]]
    story.parts[0][0] += f" {CORRECTION}"
    site.edited(story)
    visit(crawler, 24 * 6)
    assert not faults(crawler.table(), [site]) and not crawler.failures()


@pytest.mark.parametrize("places", [1, 6], ids=["first page", "every page"])
def test_counters_and_adverts_are_no_edits_and_bring_no_other_page(crawler, places):
    site = Serial(6, 6, 2, 2)
    for number, hours in enumerate((0, *HOUR_DAY_WEEK_MONTH)):
        for place, story in enumerate(site.stories):
            advert = prose.paragraph(Random(f"{number} {place}"), "en")
            foot = f"<p>{advert if place % 2 else f'Seen {number * 317 + place} times'}</p>"
            site.feet |= {site.address(story, part): foot for part in range(places)}
        visit(crawler.seeds(site), hours)
        if not number:
            site.hits.clear()
    assert site.pages_asked()[:2] == [[1, 1, 1, 2, 6]] * 2
    # An advert that is swapped on a second page takes a request to be told from an edit.
    assert [len(pages) for pages in site.pages_asked()[2:]] == [5, 5 + (places > 1)]
    assert {row["revision"] for row in crawler.table()} == {1}


@pytest.mark.parametrize("trouble", ["503", "404", "notice", "redirects"])
def test_trouble_on_a_later_page_changes_nothing_and_costs_no_more(crawler, trouble):
    site = stored(crawler, 2, 3, 6)
    replies = {"503": Reply(status=503), "404": NOT_FOUND, "notice": site.notice(3, "dated")}
    site.trouble = lambda path: "_" in path and replies.get(trouble, redirect(f"{path}?again"))
    visit(crawler, *HOUR_DAY_WEEK_MONTH, 24 * 30)
    assert not faults(crawler.table(), [site])
    later = [[2, 2]] * 3 if trouble == "redirects" else [[2], [2, 3], [2, 6]]
    assert site.pages_asked() == [[1, 1, 1, *pages] for pages in later]


def test_a_removal_at_the_end_of_the_week_still_gets_its_second_look(crawler):
    site = stored(crawler, 2, 3, 6, 1)
    site.feet = {story.path: "<!-- made anew -->" for story in site.stories}
    visit(crawler, 1, 23)
    site.dead |= {story.path for story in site.stories[:3]}
    visit(crawler, 24 * 6, 24, 24 * 30)
    assert not faults(crawler.table(), [site])
    assert max(map(len, site.pages_asked())) == 5


@pytest.mark.parametrize("days", [0, 30], ids=["no kept pages", "kept pages"])
@pytest.mark.parametrize("mending", ["it comes", "its text joins the page before"])
def test_a_missing_page_is_made_good(crawler, mending, days):
    site = Serial(5)
    site.trouble = lambda path: "_5" in path and NOT_FOUND
    visit(crawler.seeds(site), 0, 1, 23, KEEP_PAGES_DAYS=days)
    assert crawler.table()[0]["partial"] == "a missing page"
    site.trouble, parts = lambda path: None, site.stories[0].parts
    if mending != "it comes":
        parts[3] += parts.pop()
    visit(crawler, 48, KEEP_PAGES_DAYS=days)
    assert not faults(crawler.table(), [site]) and not crawler.failures()


def test_the_pages_that_it_has_are_not_asked_for_with_each_try_of_a_missing_one(crawler):
    site = Serial(8)
    site.trouble = lambda path: "_8" in path and NOT_FOUND
    visit(crawler.seeds(site), 0)
    site.hits.clear()
    visit(crawler, 1, 23, 48, 24 * 4, 24 * 7, 24 * 30)
    assert site.pages_asked() == [[1, 7, 8] * 5]
    assert crawler.table()[0]["partial"] == "a missing page"


@pytest.mark.parametrize("part", [0, 1, 2])
def test_a_placeholder_for_one_of_its_pages_is_no_part_and_no_version_of_it(crawler, part):
    site = Serial(3)
    [story] = site.stories
    own, story.parts[part] = story.parts[part], [PLACEHOLDER]
    visit(crawler.seeds(site), 0, 1, 1)
    assert not part or PLACEHOLDER not in crawler.table()[0]["body"]
    story.parts[part] = own
    visit(crawler, 23, 24 * 6)
    assert not faults(crawler.table(), [site])


def test_a_placeholder_is_no_edit_of_a_page_and_a_short_page_is_no_placeholder(crawler):
    site = Serial(2, 2, 2)
    endings = "Text by Ann Lee, editing by the website editors", "The council meets again in May."
    for story, ending in zip(site.stories, endings, strict=False):
        story.parts[1] = [ending]
        site.edited(story, revision=1)
    visit(crawler.seeds(site), 0)
    assert len(crawler.lines()) == 3 and not crawler.failures()
    before, site.stories[2].parts[1] = crawler.table(), [PLACEHOLDER]
    visit(crawler, *HOUR_DAY_WEEK_MONTH)
    assert crawler.table() == before


def test_a_stub_among_its_pages_is_made_good(crawler):
    site = Serial(5)
    [story] = site.stories
    own, story.parts[1] = story.parts[1], ["A reporter is travelling to the scene."]
    visit(crawler.seeds(site), 0)
    story.parts[1] = own
    visit(crawler, *HOUR_DAY_WEEK_MONTH)
    assert crawler.table()[0]["body"].split("\n") == story.paragraphs


def test_a_long_notice_in_place_of_a_later_page_is_no_version_of_it(crawler):
    site = Serial(2, 2)
    held_up, rewritten = site.stories
    own, held_up.parts[1] = held_up.parts[1], LONG_NOTICE
    visit(crawler.seeds(site), 0)
    assert LONG_NOTICE[0] in " ".join(row["body"] for row in crawler.table())
    held_up.parts[1] = own
    rewritten.parts[1] = [prose.paragraph(Random(f"anew {n}"), "en") for n in range(3)]
    site.edited(rewritten)
    visit(crawler, 1, 23, 24 * 6, 2, 24)
    assert not faults(crawler.table(), [site])


def test_a_second_page_that_passed_for_whole_is_completed_with_no_revision(crawler):
    def cut(path):
        body = site.page(path).body
        end = body.rindex(b"<p>") if "_2" in path else body.index(b"<footer")
        return Reply(stream=lambda: [body[:end]])

    site = Serial(2)
    site.trouble = lambda path: "/a/" in path and cut(path)
    visit(crawler.seeds(site), 0, 1)
    assert crawler.lines()
    site.trouble = lambda path: None
    visit(crawler, *HOUR_DAY_WEEK_MONTH)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("has_validators", [True, False])
def test_a_page_break_that_moves_is_no_edit_and_is_not_asked_for_at_every_look(
    crawler, has_validators
):
    site = stored(crawler, 2, 2, 6, etags=has_validators)
    for story, (taker, giver) in zip(site.stories, [(0, 1), (1, 0), (1, 0)], strict=True):
        story.parts[taker].insert(3 * giver, story.parts[giver].pop(-taker))
    visit(crawler, *HOUR_DAY_WEEK_MONTH)
    assert not faults(crawler.table(), [site])
    assert site.pages_asked()[2] == [*range(1, 7), 1, 1, 2, 6]


def test_later_pages_are_followed_to_their_new_addresses(crawler):
    site = stored(crawler, 2)
    [story] = site.stories
    site.routes[story.path] = Reply(site.article(story).body.replace(b"_2.html", b"-2.html"))
    site.trouble = lambda path: (
        site.article(story, 1) if "-2" in path else "_2" in path and NOT_FOUND
    )
    visit(crawler, 1, 23)
    story.parts[1][1] += f" {CORRECTION}"
    site.edited(story)
    visit(crawler, 24 * 6)
    assert not faults(crawler.table(), [site])


def test_a_change_at_the_end_of_the_week_gets_the_look_that_settles_it(crawler):
    site = stored(crawler, 3, 2, 3, 2)
    visit(crawler, 1, 23)
    first, second, held_up, strayed = site.stories
    for story, part in ((first, 0), (second, 1)):
        story.parts[part][1] = prose.paragraph(Random(f"{story.path} again"), "en")
    held_up.parts[0][0] += f" {CORRECTION}"
    for story in (first, second, held_up):
        site.edited(story)
    own = strayed.parts[1]
    strayed.parts[1] = [prose.paragraph(Random(f"stray {n}"), "en") for n in range(3)]
    site.trouble = lambda path: path == site.address(held_up, 2) and Reply(status=503)
    visit(crawler, 24 * 6)
    site.trouble, strayed.parts[1] = lambda path: None, own
    visit(crawler, 2, 24, 2, 96)
    assert not faults(crawler.table(), [site])


def test_a_figure_at_the_foot_of_a_page_is_no_counter(crawler):
    site = Serial(3)
    [story] = site.stories
    story.parts[2] += [prose.paragraph(Random(n), "en") for n in range(4)]
    story.parts[1].append("Confirmed dead: 12")
    visit(crawler.seeds(site), 0)
    story.parts[1][-1] = "Confirmed dead: 47"
    site.edited(story)
    visit(crawler, 1, 23, 24 * 6, 2)
    assert not faults(crawler.table(), [site])


def test_with_no_kept_pages_a_story_is_read_whole_or_not_at_all(crawler):
    site = stored(crawler, 2, 6, 6, KEEP_PAGES_DAYS=0)
    for story, part in zip(site.stories, (1, 3, 0), strict=True):
        story.parts[part][1] += f" {CORRECTION}"
        site.edited(story)
    edited_at = clock.now() + timedelta(minutes=10)
    site.updates[site.stories[1].path] = lambda: edited_at
    visit(crawler, *HOUR_DAY_WEEK_MONTH, KEEP_PAGES_DAYS=0)
    assert not faults(crawler.table(), [site])
    six = [*range(1, 7)]
    assert site.pages_asked() == [[1, 1, 1, 2], [1, 1, *six], [*six, 1, 1]]


def test_recheck_all_reads_every_page(crawler):
    site = stored(crawler, 6)
    site.stories[0].parts[2][1] += f" {CORRECTION}"
    site.edited(site.stories[0])
    crawler.crawl("recheck=all")
    assert not faults(crawler.table(), [site])
    assert site.pages_asked() == [[*range(1, 7)]]
