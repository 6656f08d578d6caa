"""Mishaps that outlast the crawler's patience, each on a site of its own, in the same crawls.

As in test_mishap_variants.py, but a mishap yields the hour of the crawl that it waits for.
"""

import os
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise, product
from random import Random

import pytest

from newscrawler.core.traits import share_in
from tests.support import clock
from tests.support.newsroom import Newsroom
from tests.support.papers import LISTS, MARKUPS, TONGUES, Paper
from tests.support.server import NOT_FOUND, redirect

HOURS = (0, 2, 4, 27, 52, 76, 100, 172, 174, 198, 222, 342, 366)
# ROUNDS=6 tries more of the mixtures.
ROUNDS = range(int(os.environ.get("FIRST_ROUND", 0)), int(os.environ.get("ROUNDS", 1)))
MISHAPS = []
SITEMAP = ["/map.xml"]
# With none of the words by which a page speaks of itself.
HOLDING_LINES = {
    "en": "A reporter is travelling to the scene right now.",
    "de": "Ein Reporter fährt zum Ort des Geschehens.",
    "fr": "Un envoyé spécial se rend sur les lieux.",
    "ru": "Корреспондент выехал на место событий.",
    "fi": "Kirjeenvaihtaja matkustaa paikan päälle.",
    "zh": "记者已赶赴事发地点采访。",
    "ja": "担当者が現地へ向かっています。",
}


def mishap(lists=LISTS):
    return lambda script: MISHAPS.append((script, lists))


def holds(rows, story):
    row = rows.get(story.path)
    assert row, "it is missing"
    assert (row["title"], row["body"].split("\n")) == (story.title, story.paragraphs), row["body"]
    assert (row["revision"], row["removed_at"]) == (getattr(story, "revision", 1), None)


def unpublished(site, story):
    """The text of a story that no list has. Made-up words have so few stems that many recur."""
    texts = (site.write(replace(story), f"unlisted {n}").paragraphs for n in range(9))
    return min(texts, key=lambda text: share_in(story.title, " ".join(text)))


class TwoPages(Paper):
    article = Newsroom.article


@mishap()
def a_new_address_gives_a_stored_story_for_four_days(site):
    yield 0
    story = site.publish()
    site.routes = {story.path: site.article(site.stories[0])}
    yield 100
    site.routes = {}
    holds((yield 172), story)


@mishap(SITEMAP)
def a_new_address_is_sent_to_a_stored_story_for_nine_days(site):
    yield 0
    story = site.publish()
    site.routes = {story.path: redirect(site.stories[0].path)}
    yield 198
    site.routes = {}
    holds((yield 222), story)


@mishap(SITEMAP)
def a_new_address_is_sent_to_another_new_one_for_nine_days(site):
    yield 0
    one, _, other = site.publish(), site.publish(), site.publish()
    third = site.stories[-2]
    site.routes = {one.path: redirect(third.path), other.path: redirect(third.path)}
    yield 198
    site.routes = {}


@mishap(SITEMAP)
def the_wrong_address_has_a_story_first(site):
    yield 0
    wrong, right = site.publish(), site.publish()
    site.routes = {wrong.path: site.article(right), right.path: NOT_FOUND}
    yield 2
    del site.routes[right.path]
    yield 52
    site.routes = {}
    holds((yield 100), wrong)


@mishap(SITEMAP)
def a_new_address_gives_an_old_story_that_the_archive_lacks(site):
    site.markup = "blog"
    yield 0
    story = site.publish()
    old = site.write(replace(story, published_at=story.published_at - timedelta(days=40)), "old")
    site.routes = {story.path: site.article(old)}
    yield 52
    site.routes = {}


@mishap(SITEMAP)
def two_new_stories_swap_their_pages_for_two_days(site):
    yield 0
    one, other = site.publish(), site.publish()
    site.routes = {one.path: site.article(other), other.path: site.article(one)}
    yield 52
    site.routes = {}


@mishap()
def two_stored_stories_swap_their_pages_for_two_days(site):
    yield 0
    one, other = site.stories[:2]
    site.routes = {one.path: site.article(other), other.path: site.article(one)}
    assert not any(row["removed_at"] for row in (yield 52).values())
    site.routes = {}


@mishap(SITEMAP)
def every_address_gives_one_page_for_four_days(site):
    yield 0
    page = site.article([site.publish() for _ in range(4)][1])
    site.routes = {story.path: page for story in site.stories}
    yield 100
    site.routes = {}


@mishap()
def every_address_gives_a_brief_for_hours(site):
    yield 0
    story = site.publish()
    story.paragraphs = [f"{story.paragraphs[0][:60].strip()} {story.title[:-3]}."]
    site.routes = {each.path: site.article(story) for each in site.stories}
    yield 4
    site.routes = {}


@mishap(["/latest/", "/rss"])
def a_twin_with_the_same_headline_and_time_is_mixed_up_for_hours(site):
    yield 0
    first, second = site.stories[-1], site.publish()
    second.title, second.published_at = first.title, first.published_at
    second.paragraphs = site.text(Random(5), first.title.lower().split())
    site.routes = {second.path: site.article(first)}
    yield 4
    site.routes = {}


@mishap()
def a_text_from_nowhere_under_the_headline_for_hours(site):
    yield 0
    story = site.stories[0]
    site.routes = {story.path: site.saying(story, *unpublished(site, story))}
    holds((yield 4), story)
    site.routes = {}


@mishap()
def a_text_from_nowhere_under_the_headline_for_days(site):
    yield 0
    story = site.stories[0]
    site.routes = {story.path: site.saying(story, *unpublished(site, story))}
    yield 76
    site.routes = {}


@mishap()
def a_text_with_the_headlines_words_is_taken_back(site):
    yield 27
    story = site.stories[0]
    site.routes = {story.path: site.saying(story, *site.text(Random(1), [story.title.lower()]))}
    yield 174
    site.routes = {}


@mishap()
def a_rewritten_story_is_taken_back_and_put_up_again(site):
    yield 0
    story = site.stories[0]
    first, story.revision = site.article(story), 2
    story.paragraphs = site.text(Random(1), [story.title.lower()])
    holds((yield 2), story)
    site.routes = {story.path: first}
    assert (yield 52)[story.path]["revision"] == 1
    site.routes = {}


@mishap()
def a_story_is_edited_while_a_wrong_text_stands_for_it(site):
    yield 0
    story = site.stories[0]
    site.routes = {story.path: site.saying(story, *unpublished(site, story))}
    yield 52
    site.routes = {}
    story.paragraphs, story.revision = [*story.paragraphs, site.tongue.brief[1]], 2


@mishap()
def a_story_is_first_seen_with_another_text(site):
    yield 0
    one, other = site.publish(), site.publish()
    site.routes = {one.path: site.saying(one, *site.stories[0].paragraphs)}
    site.routes[other.path] = site.saying(other, *unpublished(site, other))
    yield 4
    site.routes = {}


@mishap()
def two_pages_and_a_part_of_another_storys_text(site):
    paged, plain, other = site.stories[2], site.stories[0], site.stories[1]
    yield 0
    second = paged.path.replace(".html", "_2.html")
    site.routes = {
        plain.path: site.saying(plain, *paged.paragraphs),
        second: site.article(replace(paged, paragraphs=other.paragraphs), part=1),
    }
    for hour in (4, 52, 174):
        rows = yield hour
        holds(rows, plain)
        holds(rows, paged)


@mishap()
def two_pages_and_the_second_from_nowhere(site):
    paged = site.stories[2]
    yield 0
    wrong = replace(paged, paragraphs=unpublished(site, paged))
    site.routes = {paged.path.replace(".html", "_2.html"): site.article(wrong, part=1)}
    yield 52
    site.routes = {}


@mishap()
def a_holding_line_with_no_sign_of_one_stays_as_a_flash_would(site):
    story = site.stories[-1]
    site.routes = {story.path: site.saying(story, HOLDING_LINES[site.language])}
    yield 52
    site.routes, story.revision = {}, 2


@mishap()
def a_flash_grows_into_a_story_that_has_a_few_of_its_words(site):
    story, flash = site.stories[-1], site.tongue.brief[1]
    full, story.paragraphs = story.paragraphs, [flash]
    holds((yield 52), story)
    kept = " ".join(flash.split()[::3]) if site.space else flash[: len(flash) // 3]
    story.paragraphs, story.revision = [f"{kept} {full[0]}", *full[1:]], 2


@mishap(SITEMAP)
def an_undated_brief_of_one_sentence(site):
    yield 0
    story, (title, text) = site.publish(), site.tongue.brief
    story.title, story.paragraphs = title, [text]
    site.routes = {story.path: site.frame(title, f"<h1>{title}</h1><p>{text}</p>")}
    assert story.path not in (yield 4), "it is stored at once"
    holds((yield 52), story)


@mishap(SITEMAP)
def an_undated_notice_of_one_sentence(site):
    yield 0
    story, text = site.publish(), "Please check again soon, as this article is pending."
    site.routes = {story.path: site.frame("Hello", f"<h1>Hello</h1><p>{text}</p>")}
    assert story.path not in (yield 174), "it is stored"
    site.routes = {}


@mishap(SITEMAP)
def a_story_that_is_posted_twice_and_edited_stays_one(site):
    yield 0
    story, twin = site.stories[-1], site.publish()
    site.article = lambda it, own=site.article: own(story if it is twin else it)
    yield 52
    story.paragraphs, story.revision = [*story.paragraphs, site.tongue.brief[1]], 2
    rows = yield 342
    assert twin.path not in rows, "it is stored twice"
    site.routes[twin.path] = site.article(story)
    del site.by_path[site.stories.pop().path]


@mishap(SITEMAP)
def an_address_is_reused_after_its_page_has_stood_in_for_another(site):
    yield 0
    reused, other = site.stories[0], site.publish()
    site.routes = {other.path: site.article(reused)}
    yield 4
    site.routes = {}
    yield 27
    site.write(reused, "again").revision, reused.published_at = (
        2,
        clock.now().replace(microsecond=0),
    )


def play(site, script, failed, name):
    """Is sent the hour and the site's rows after each crawl."""
    steps = script(site)
    wanted = next(steps)
    while True:
        hour, rows = yield
        try:
            with suppress(StopIteration):
                wanted = steps.send(rows) if hour == wanted else wanted
            if hour == HOURS[-1]:
                assert rows.keys() <= site.by_path.keys(), "junk"
                for story in site.stories:
                    holds(rows, story)
        except AssertionError as error:
            failed.setdefault(name, f"{name}, hour {hour}: {str(error)[:110]!r}")


@pytest.mark.slow
@pytest.mark.parametrize("turn", ROUNDS)
def test_every_site_heals_once_it_is_well(crawler, turn):
    random, plays, failed = Random(turn), {}, {}
    for script, lists in MISHAPS:
        kind = random.choice(list(product(lists, TONGUES, MARKUPS)))
        site = (TwoPages if script.__name__.startswith("two_pages") else Paper)(4, *kind)
        plays[site] = play(site, script, failed, f"{script.__name__} {kind}")
        next(plays[site])
    crawler.seeds(*plays)
    for before, hour in pairwise((0, *HOURS)):
        clock.jump(hours=hour - before)
        assert "Traceback" not in (output := crawler.attempt(RETRY_TIMES=0).output), output
        table = crawler.table()
        for site, steps in plays.items():
            own = (row for row in table if row["seed_url"] == site.seed)
            steps.send((hour, {row["url"].removeprefix(site.origin): row for row in own}))
    assert not failed, "\n".join(["", *failed.values()])
    assert len(crawler.table("revisions")) == sum(row["revision"] - 1 for row in table)
