"""One host whose sections, each with its seed, are unlike each other."""

from random import Random

import pytest

from tests.support import clock, prose
from tests.support.newsroom import Newsroom
from tests.support.server import Reply
from tests.support.sites import Desk, story_page

pytestmark = pytest.mark.slow

APPEAL = "The sports desk is on the radio every Saturday, from noon until the final whistle."


class Campus(Desk):
    """Each first folder has a feed of its own."""

    def get(self, path):
        folder = path.removesuffix("feed.xml")
        items = "".join(item for item in self.items if self.origin + folder in item)
        return Reply(f'<rss version="2.0"><channel>{items}</channel></rss>'.encode(), "text/xml")

    def seeds(self, *names):
        return [f"{name} {self.origin}/{name}/feed.xml" for name in names]

    def story(self, name, top=(), foot=(), date="2024-03-01", change=lambda reply: reply):
        random = Random(len(self.items))
        texts = [*top, *(prose.paragraph(random, "en") for _ in range(4)), *foot]
        page = story_page(prose.headline(random, "en"), extra=f"<time>{date}</time>", texts=texts)
        return self.add(f"/{name}/{1000 + len(self.items)}", change(page))


def left_open(reply, footer=b""):
    return Reply(stream=lambda: [reply.body.replace(b"</body></html>", footer)])


def visit(crawler, *pauses):
    for hours in pauses:
        clock.jump(hours=hours)
        crawler.crawl()
    return {row["url"]: row for row in crawler.table()}


def test_a_section_loses_its_own_appeal_and_a_letter_keeps_its_form(crawler):
    site = Campus()
    form = ["Dear colleagues,", "Yours sincerely,", "The Registrar"]
    letters = [site.story("office", form[:1], form[1:]) for _ in range(8)]
    visit(crawler.seeds(*site.seeds("office")), 0)
    reports = [site.story("sport", foot=[APPEAL]) for _ in range(6)]
    rows = visit(crawler.seeds(*site.seeds("office", "sport")), 0)
    assert all(line in rows[url]["body"] for url in letters for line in form)
    assert not any(APPEAL in rows[url]["body"] for url in reports)


def test_a_section_that_never_closes_its_html_is_stored_whole(crawler):
    site = Campus()
    site.story("news")
    old = [site.story("old", change=left_open)]
    visit(crawler.seeds(*site.seeds("news", "old")), 0, 2, 24)
    old.append(site.story("old", change=left_open))
    rows = visit(crawler, 0)
    assert [rows[url]["partial"] for url in old] == [None, None]


def test_a_busy_section_of_briefs_does_not_excuse_a_notice_in_another(crawler):
    site = Campus()
    for _ in range(7):
        site.story("news")
    visit(crawler.seeds(*site.seeds("news", "briefs")), 0)
    for number in range(20):
        title = prose.headline(Random(f"brief {number}"), "en")
        page = story_page(title, texts=[f"{title} on Monday, {title.lower()} and {title} too."])
        site.add(f"/briefs/{number}", page, f"<title>{title}</title>")
    assert len(visit(crawler, 0, 2)) == 27
    text = "This part of the website is moving to a new server, and the move takes all afternoon."
    notice = site.add("/news/2000", story_page("Service notice", texts=[f"{text} Thank you all."]))
    assert notice not in visit(crawler, 0)


def test_each_section_has_its_own_order_of_days(crawler):
    def in_french(reply):
        return Reply(reply.body.replace(b'lang="en"', b'lang="fr"'))

    site = Campus()
    site.story("uk", date="28/03/2024")
    visit(crawler.seeds(*site.seeds("uk", "us", "fr")), 0)
    for _ in range(5):
        site.story("us", date="03/28/2024")
    visit(crawler, 0)
    days = {
        site.story("uk", date="03/04/2024"): "2024-04-03",
        site.story("us", date="03/04/2024"): "2024-03-04",
        site.story("fr", date="03/04/2024", change=in_french): "2024-04-03",
    }
    rows = visit(crawler, 0)
    assert {url: rows[url]["published_at"] for url in days} == days


def test_a_seed_takes_over_the_looks_of_one_that_has_left_the_file(any_crawler):
    crawler = any_crawler
    site, today = Campus(), f"{clock.now():%Y-%m-%d}"
    url = site.story("news", date=today)
    visit(crawler.seeds(*site.seeds("news")), 0)
    path = url.removeprefix(site.origin)
    site.routes[path] = Reply(site.routes[path].body.replace(b"</p>", b" Not so.</p>", 1))
    assert visit(crawler.seeds(site), 2)[url]["revision"] == 2


def test_a_new_footer_that_new_stories_came_with_is_no_edit(crawler):
    site, today = Campus(), f"{clock.now():%Y-%m-%d}"
    earlier = [site.story("sport", date=today).removeprefix(site.origin) for _ in range(2)]
    visit(crawler.seeds(site), 0)
    for path in earlier:
        foot = f"<p>{APPEAL}</p></article>".encode()
        site.routes[path] = Reply(site.routes[path].body.replace(b"</article>", foot))
    for _ in range(2):
        site.story("sport", foot=[APPEAL], date=today)
    assert [row["revision"] for row in visit(crawler, 2, 24).values()] == [1] * 4


def test_one_seed_may_lead_to_a_template_that_is_never_closed(crawler):
    def old(reply):
        return left_open(reply, b"<div>Kept by the Office of Records</div>")

    site = Campus()
    site.story("news")
    visit(crawler.seeds(site), 0)
    whole = [site.story("old", change=old) for _ in range(2)]
    cut = site.story("news", change=left_open)
    visit(crawler, 0, 2, 24)
    whole.append(site.story("old", change=old))
    rows = visit(crawler, 0)
    assert [bool(rows[url]["partial"]) for url in (*whole, cut)] == [False, False, False, True]


def test_two_sections_may_have_the_same_number_headline_and_time(crawler):
    site, dated = Campus(), "<time>2024-03-01T06:00:00+01:00</time>"
    for name in ("east", "west"):
        texts = [prose.paragraph(Random(f"{name}{number}"), "en") for number in range(4)]
        site.add(f"/{name}/100001", story_page("The weather report", extra=dated, texts=texts))
    assert len(visit(crawler.seeds(*site.seeds("east", "west")), 0)) == 2
    texts = [prose.paragraph(Random(number), "en") for number in range(7)]
    for name in ("east", "west"):  # one story in both, which is corrected in between
        texts[0] = f"The {name} wind has brought the first snow."
        site.add(f"/{name}/100002", story_page("The first snow", extra=dated, texts=texts))
    assert len(visit(crawler, 0)) == 3


def test_a_list_that_stops_closing_its_html_leaves_no_lasting_gap(crawler):
    site = Newsroom(8)
    visit(crawler.seeds(site), 0)
    site.trouble = lambda path: path.startswith("/latest/") and left_open(site.page(path))
    for _ in range(4):
        site.publish()
        visit(crawler, 25)
    assert "healthy" in crawler.says("status")
