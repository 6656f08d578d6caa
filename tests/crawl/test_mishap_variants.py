"""Each mishap on a site of its own, in several languages and markups, all in the same crawls.

A mishap is a generator. Each `yield` is a crawl, at the next of `HOURS`, and gives the site's rows.
"""

import os
from contextlib import suppress
from itertools import pairwise, product
from random import Random

import pytest

from tests.support import clock
from tests.support.newsroom import FRESH_WORDS
from tests.support.papers import LISTS, MARKUPS, TONGUES, Paper
from tests.support.server import NOT_FOUND, Reply, redirect

HOURS = (0, 2, 4, 27, 52, 76, 172, 174)
# ROUNDS=6 tries more of the mixtures.
ROUNDS = range(int(os.environ.get("FIRST_ROUND", 0)), int(os.environ.get("ROUNDS", 1)))
MISHAPS = []


def mishap(lists=LISTS):
    return lambda script: MISHAPS.append((script, lists))


def holds(rows, story, revision=1):
    row = rows.get(story.path)
    assert row, "it is missing"
    assert (row["title"], row["body"].split("\n")) == (story.title, story.paragraphs), row["body"]
    assert (row["revision"], row["removed_at"], row["partial"]) == (revision, None, None)


def echo(site, story):
    return site.saying(story, site.tongue.echo.format(story.title))


def make_brief(site, story):
    story.title, story.paragraphs = site.tongue.brief[0], [site.tongue.brief[1]]
    return story


@mishap()
def placeholders_that_repeat_their_headlines(site):
    yield
    new = [site.publish() for _ in range(3)]
    site.routes = {it.path: echo(site, it) for it in new}
    for _ in range(3):
        assert not (yield).keys() & site.routes, "they are stored"
    site.routes = {}
    yield


@mishap()
def one_placeholder_that_repeats_its_headline(site):
    yield
    story = site.publish()
    site.routes = {story.path: echo(site, story)}
    yield
    site.routes = {}


@mishap()
def nothing_but_placeholders_on_a_first_visit(site):
    site.routes = {it.path: echo(site, it) for it in site.stories}
    yield
    site.routes = {}


@mishap()
def one_placeholder_on_a_first_visit(site):
    story = site.stories[-1]
    site.routes = {story.path: site.saying(story, site.tongue.placeholder)}
    yield
    site.routes = {}


@mishap()
def a_placeholder_for_two_days(site):
    yield
    story = site.publish()
    site.routes = {story.path: site.saying(story, site.tongue.placeholder)}
    for _ in range(4):
        yield
    site.routes = {}


@mishap()
def a_notice_in_one_storys_template(site):
    yield
    story, (title, text) = site.publish(), site.tongue.outage
    site.routes = {story.path: site.saying(story, text, title=title)}
    for _ in range(2):
        assert story.path not in (yield), "it is stored"
    site.routes = {}


@mishap()
def stored_stories_turn_into_placeholders_and_notices(site):
    yield
    one, two, three = site.stories[:3]
    title, text = site.tongue.outage
    site.routes = {one.path: echo(site, one), two.path: site.saying(two, text, title=title)}
    site.routes[three.path] = NOT_FOUND
    yield
    yield
    site.routes = {}


@mishap()
def a_mixture(site):
    yield
    new, (title, text) = [site.publish() for _ in range(5)], site.tongue.outage
    whole = site.article(new[0]).body
    answers = [
        Reply(stream=lambda: [whole[: len(whole) * 3 // 4]]),
        redirect(site.stories[0].path, 301),
        redirect("/info/88214", 307),
        site.article(site.stories[1]),
        echo(site, new[4]),
    ]
    site.routes = dict(zip((it.path for it in new), answers, strict=True))
    site.routes["/info/88214"] = site.saying(new[2], text, title=title)
    yield
    site.routes = {}


@mishap()
def a_brief_that_grows_into_a_story(site):
    story = make_brief(site, site.stories[-1])
    yield
    yield
    yield
    holds((yield), story)
    story.paragraphs, story.revision = site.text(Random(1), site.words(Random(2), 5)), 2


@mishap()
def a_later_brief_that_is_wholly_rewritten(site):
    yield
    story = make_brief(site, site.publish())
    yield
    yield
    holds((yield), story)
    story.paragraphs, story.revision = site.text(Random(1), site.words(Random(2), 5)), 2


@mishap()
def a_brief_that_gives_way_to_another(site):
    story = make_brief(site, site.stories[-1])
    yield
    yield
    yield
    holds((yield), story)
    story.paragraphs, story.revision = [site.text(Random(1), site.words(Random(2), 5))[0][:40]], 2
    story.paragraphs[0] = story.paragraphs[0].strip() + ("." if site.space else "。")


@mishap(["/latest/", "/rss"])
def a_row_that_is_worded_unlike_its_story(site):
    yield
    story = site.publish()
    site.teasers[story.path] = site.tongue.brief[1]
    yield
    holds((yield), story)
    story.paragraphs, story.revision = [*story.paragraphs, site.tongue.brief[0] * 3 + "."], 2


@mishap(["/latest/", "/rss"])
def a_story_under_a_teaser_is_wholly_rewritten(site):
    story = site.stories[-1]
    site.teasers[story.path] = site.tongue.brief[1]
    yield
    holds((yield), story)
    story.paragraphs, story.revision = site.text(Random(1), story.title.lower().split()), 2


@mishap(["/latest/", "/rss"])
def two_stories_swap_their_pages(site):
    yield
    one, other = site.publish(), site.publish()
    site.routes = {one.path: site.article(other), other.path: site.article(one)}
    yield
    site.routes = {}


@mishap(["/latest/", "/rss"])
def a_story_is_first_given_at_the_address_of_a_related_one(site):
    yield
    one, other = site.publish(), site.publish()
    other.paragraphs[0] = f"{one.title}: {other.paragraphs[0]}"
    site.routes = {one.path: site.article(other), other.path: NOT_FOUND}
    yield
    del site.routes[other.path]
    yield
    site.routes = {}


@mishap()
def a_real_story_about_an_outage(site):
    yield
    story, (title, text) = site.publish(), site.tongue.outage
    story.title, story.paragraphs = title, [f"{title}: {text}"]


@mishap(["/latest/", "/rss"])
def the_same_brief_on_two_days(site):
    make_brief(site, site.stories[-1])
    yield
    yield
    yield
    make_brief(site, site.publish()).title += " 2"


def with_first_line(site, story, line):
    return site.saying(story, line, *story.paragraphs)


@mishap()
def a_warning_with_each_storys_path_above_its_text(site):
    yield
    site.publish()
    line = "Warning: the file /var/cache{} could not be opened for writing, so it was skipped."
    site.routes = {it.path: with_first_line(site, it, line.format(it.path)) for it in site.stories}
    yield
    site.routes = {}


@mishap()
def a_stack_trace_under_a_headline(site):
    yield
    story = site.publish()
    calls = [f"at shop.orm.RowLoader.{name}(RowLoader.java)" for name in FRESH_WORDS * 2]
    site.routes = {story.path: site.saying(story, "The query was refused.", *calls)}
    yield
    site.routes = {}


@mishap()
def a_cache_still_has_the_version_before_an_edit(site):
    yield
    story = site.stories[-1]
    stale = site.article(story)
    story.paragraphs, story.revision = [*story.paragraphs, site.tongue.brief[1]], 2
    yield
    yield
    site.routes = {story.path: stale}
    yield
    site.routes = {}


def written_to_one_form(site, stories):
    form = site.text(Random(3), subject := site.words(Random(4), 5), 4)
    for story in stories:
        place = site.words(Random(story.number), 1)
        story.title = site.space.join([*subject, *place]).capitalize()
        story.paragraphs = [*form, *site.text(Random(story.number), place, 1)]
    return stories


@mishap(["/latest/", "/rss"])
def a_cache_mixes_up_new_stories_of_one_form(site):
    [first] = written_to_one_form(site, site.stories[-1:])
    yield
    second, third, fourth = written_to_one_form(site, [site.publish() for _ in range(3)])
    site.routes = {second.path: site.article(first), third.path: redirect(fourth.path, 301)}
    for _ in range(4):
        yield
    site.routes = {}


@mishap()
def a_cache_mixes_up_stored_stories_of_one_form(site):
    first, second = written_to_one_form(site, site.stories[-2:])
    yield
    site.routes = {second.path: site.article(first)}
    yield
    site.routes = {}


@mishap()
def stories_of_one_form_and_minute_are_all_sent_to_the_newest(site):
    *others, newest = written_to_one_form(site, site.stories[-3:])
    for story in others:
        story.published_at = newest.published_at
    site.dead.add(newest.path)
    yield
    site.dead.clear()
    site.routes = {it.path: redirect(newest.path, 301) for it in others}
    yield
    site.routes = {}


@mishap()
def a_shortened_edition_stands_in_for_a_story(site):
    yield
    story = site.stories[-1]
    short = site.saying(story, *story.paragraphs[:4])
    site.routes = {story.path: redirect(f"/amp{story.path}"), f"/amp{story.path}": short}
    yield
    site.routes = {}


@mishap(["/latest/", "/rss"])
def a_cache_mixes_up_two_stories_with_one_headline_and_time(site):
    yield
    first, second = site.stories[-1], site.publish()
    second.title, second.published_at = first.title, first.published_at
    second.paragraphs = site.text(Random(5), first.title.lower().split())
    site.routes = {second.path: site.article(first)}
    yield
    site.routes = {}


@pytest.mark.slow
@pytest.mark.parametrize("turn", ROUNDS)
def test_every_site_ends_whole_and_right(crawler, turn):
    random, plays, failed = Random(turn), {}, {}
    for script, lists in MISHAPS:
        kind = random.choice(list(product(lists, TONGUES, MARKUPS)))
        site = Paper(8, *kind)
        plays[f"{script.__name__} {kind}"] = site, (play := script(site))
        next(play)
    crawler.seeds(*(site for site, _ in plays.values()))
    for before, hour in pairwise((0, *HOURS)):
        clock.jump(hours=hour - before)
        crawler.attempt(RETRY_TIMES=0)
        table = crawler.table()
        for name, (site, play) in plays.items():
            own = (row for row in table if row["seed_url"] == site.seed)
            rows = {row["url"].removeprefix(site.origin): row for row in own}
            try:
                with suppress(StopIteration):
                    play.send(rows)
                if hour == HOURS[-1]:
                    assert rows.keys() <= site.by_path.keys(), "junk"
                    for story in site.stories:
                        holds(rows, story, getattr(story, "revision", 1))
            except AssertionError as error:
                failed.setdefault(name, f"{name}, hour {hour}: {str(error)[:110]!r}")
    assert not failed, "\n".join(["", *failed.values()])
    assert len(crawler.table("revisions")) == sum(row["revision"] - 1 for row in table)
