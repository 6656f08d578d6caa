"""Sites that put a token in their links, and long ids that only look like one."""

import re
import time
import zlib
from dataclasses import replace

import pytest

from tests.support import clock
from tests.support.newsroom import Newsroom
from tests.support.server import NOT_FOUND, Reply, redirect

pytestmark = pytest.mark.slow


class OnOnePage(Newsroom):
    def article(self, story, part=0):
        return super().article(replace(story, number=1))


class Signing(OnOnePage):
    """A link works for so many hours. Its token is the visitor's, or signs that one link."""

    def __init__(self, hours, *, signs_each, refusal=NOT_FOUND):
        self.hours, self.signs_each, self.refusal = hours, signs_each, refusal
        super().__init__(4)

    def token(self, path, issued):
        return f"{issued}x{zlib.crc32(path.encode() * self.signs_each):08x}"

    def get(self, path):
        path, _, token = path.partition("?key=")
        if path.startswith("/a/"):
            issued = int(token.partition("x")[0] or 0)
            is_valid = (
                token == self.token(path, issued) and time.time() < issued + self.hours * 3600
            )
            return self.page(path) if is_valid else self.refusal
        page, now = self.page(path), int(time.time())
        signed = re.sub(
            r"/a/\d+\.html", lambda it: f"{it[0]}?key={self.token(it[0], now)}", page.body.decode()
        )
        return Reply(signed.encode(), status=page.status)


def visit(crawler, *pauses):
    for hours in pauses:
        clock.jump(hours=hours)
        crawler.crawl(RETRY_TIMES=0)
    return [(row["title"], row["revision"], bool(row["removed_at"])) for row in crawler.table()]


def push_off_the_first_page(site):
    for _ in range(6):
        site.publish()


@pytest.mark.parametrize("refusal", [NOT_FOUND, redirect("/")], ids=["404", "home"])
def test_a_story_is_looked_at_with_the_session_of_the_day(crawler, refusal):
    site = Signing(0.5, signs_each=False, refusal=refusal)
    visit(crawler.seeds(site), 0)
    edited, gone = site.stories[:2]
    site.correct(edited)
    site.dead.add(gone.path)
    push_off_the_first_page(site)
    wanted = [(it.title, 1 + (it is edited), it is gone) for it in site.stories]
    assert sorted(visit(crawler, 2, 24, 24)) == sorted(wanted)


def test_a_signed_link_that_has_expired_is_no_removal(crawler):
    site = Signing(0.5, signs_each=True)
    visit(crawler.seeds(site), 0)
    site.correct(edited := site.stories[0])
    assert (edited.title, 2, False) in visit(crawler, 2)
    push_off_the_first_page(site)
    wanted = [(it.title, 1 + (it is edited), False) for it in site.stories]
    assert sorted(visit(crawler, 24, 7 * 24, 25)) == sorted(wanted)


def test_a_story_is_removed_where_links_as_old_as_its_own_still_work(crawler):
    site = Signing(1000, signs_each=True)
    visit(crawler.seeds(site), 0, 2)
    site.dead.add((gone := site.stories[0]).path)
    push_off_the_first_page(site)
    wanted = [(it.title, 1, it is gone) for it in site.stories]
    assert sorted(visit(crawler, 24, 25)) == sorted(wanted)


def test_a_story_is_removed_whose_row_is_gone_from_among_the_others(crawler):
    site = Signing(0.5, signs_each=True)
    visit(crawler.seeds(site), 0)
    site.dead.add((gone := site.stories.pop()).path)
    wanted = [(it.title, 1, it is gone) for it in (*site.stories, gone)]
    assert sorted(visit(crawler, 2, 24)) == sorted(wanted)


@pytest.mark.parametrize("number", ["1876543210987654{:03}", "9f8a41c7e2b04d5{:03}"])
def test_notices_with_one_headline_and_time_are_told_apart_by_a_long_id(crawler, number):
    class Office(OnOnePage):
        def path_of(self, story):
            return f"/detail.jsp?id={number.format(story.number)}"

    site = Office(4)
    first, second = site.stories[1:3]
    second.title, second.published_at = first.title, first.published_at
    visit(crawler.seeds(site), 0, 2)
    assert {row["url"]: row["body"] for row in crawler.table()} == {
        site.url(story): "\n".join(story.paragraphs) for story in site.stories
    }


def test_links_that_failed_under_an_earlier_token_do_not_count_once_they_are_stored(any_crawler):
    crawler = any_crawler
    site = Signing(48, signs_each=False)
    site.page = lambda path, page=site.page: NOT_FOUND if path.startswith("/a/") else page(path)
    for _ in range(2):
        clock.jump(hours=2)
        crawler.seeds(site).attempt()
    assert crawler.run("status").status == 3
    del site.page
    assert len(visit(crawler, 25, 25)) == 4
    assert "could not be had" not in crawler.says("status")
    assert not crawler.failures()
