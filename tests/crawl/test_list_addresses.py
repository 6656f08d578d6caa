"""Links whose fragment names the story, feeds that are paged, and a backfill's last day."""

from datetime import timedelta

import pytest

from newscrawler.core.urls import url_id
from newscrawler.discovery import discover
from tests.support import clock, released
from tests.support.runner import story_urls
from tests.support.server import Reply
from tests.support.sites import Blog, Desk
from tests.support.warm import hurry_until

TITLES = [
    "Harbour bridge reopens today",
    "Council delays its budget vote",
    "Library opens on Sundays",
]
TEXTS = [f"{title}, a spokesman said on Monday, after weeks of talks. " * 3 for title in TITLES]
LAYOUTS = [
    '<section id="n{n}"><h2>{title}</h2><p>{text}</p></section>',
    '<h2 id="n{n}">{title}</h2><p>{text}</p>',
    '<a name="n{n}"></a><h3>{title}</h3><p>{text}</p>',
]


def feed(links, head=""):
    items = (
        f"<item><title>{t}</title><link>{u}</link></item>"
        for t, u in zip(TITLES, links, strict=False)
    )
    return f'<rss xmlns:a="http://www.w3.org/2005/Atom"><channel>{head}{"".join(items)}</channel></rss>'


def test_stories_of_one_page_are_kept_apart(crawler):
    sites = [Desk() for _ in LAYOUTS]
    for site, layout in zip(sites, LAYOUTS, strict=True):
        parts = (layout.format(n=n, title=TITLES[n], text=TEXTS[n]) for n in range(3))
        head = '<title>Briefs</title><link rel="canonical" href="/briefs.html"><h1>Briefs</h1>'
        site.routes["/briefs.html"] = Reply((head + "".join(parts)).encode())
        links = [f"{site.origin}/briefs.html#n{n}" for n in range(3)]
        rows = "".join(f'<li><a href="{u}">{t}</a>' for u, t in zip(links, TITLES, strict=True))
        page = feed(links) if site is sites[0] else f"<ul>{rows}</ul>"
        site.routes["/list"] = Reply(page.encode())
    crawler.seeds(*(f"{site.origin}/list" for site in sites)).crawl()
    stored = sorted((row["title"], row["body"]) for row in crawler.lines())
    assert stored == sorted([(t, x.strip()) for t, x in zip(TITLES, TEXTS, strict=True)] * 3)


@pytest.mark.slow
def test_a_story_that_its_page_lacks_never_gets_the_others_text(crawler):
    def show(*numbers):
        parts = (LAYOUTS[0].format(n=n, title=TITLES[n], text=TEXTS[n]) for n in numbers)
        site.routes["/briefs.html"] = Reply(f"<title>Briefs</title>{''.join(parts)}".encode())

    site = Desk()
    links = [f"{site.origin}/briefs.html#n{n}" for n in range(3)]
    site.routes["/list"] = Reply(feed(links).encode())
    show(0, 1)
    crawler.seeds(f"{site.origin}/list").crawl()
    assert len(crawler.lines()) == 2
    show(1, 2)
    for hours in (1, 23, 25, 120):
        clock.jump(hours=hours)
        crawler.crawl()
    rows = sorted(crawler.table(), key=lambda row: row["url"])
    assert [(row["body"], row["revision"]) for row in rows] == [(it.strip(), 1) for it in TEXTS]
    assert [bool(row["removed_at"]) for row in rows] == [True, False, False]


def test_only_a_route_makes_another_page_of_an_address():
    ids = [
        url_id(f"http://a.example/{end}") for end in ("", "#top", "#/", "#/story/7", "#!/story/8")
    ]
    assert [ids.index(each) for each in ids] == [0, 0, 0, 3, 4]


def test_a_feed_keeps_the_fragments_that_tell_its_entries_apart():
    links = ["http://a.example/#/story/7", "http://a.example/8#rss", "http://a.example/9#comments"]
    found = discover(feed(links), "http://a.example/rss").articles
    assert [link.url for link in found] == [links[0], "http://a.example/8", "http://a.example/9"]


@pytest.mark.parametrize(
    ("path", "head", "older"),
    [
        ("/rss", "", None),
        ("/rss", '<a:link rel="prev-archive" href="/2024.xml"/>', "/2024.xml"),
        ("/rss", "<generator>https://wordpress.org/?v=6</generator>", "/rss?paged=2"),
        ("/city/feed/?paged=2", "", "/city/feed/?paged=3"),
    ],
)
def test_where_a_feed_goes_on(path, head, older):
    found = discover(feed(["http://a.example/1"], head), f"http://a.example{path}")
    assert found.older_page == (older and f"http://a.example{older}")


def test_until_leaves_later_stories_to_an_ordinary_run(crawler):
    site = Blog(0)
    for days_ago in range(24, 0, -2):
        site.publish(clock.now(site.zone).replace(microsecond=0) - timedelta(days=days_ago))
    days = sorted({story.published_at.date() for story in site.stories})
    crawler.seeds(site).crawl(f"until={days[0]}", "images=false")
    assert len(crawler.urls()) == sum(s.published_at.date() == days[0] for s in site.stories) < 12
    crawler.crawl("images=false")
    assert len(crawler.urls()) == 12


def test_a_token_is_learnt_and_a_listed_link_is_tried_until_it_works(any_crawler):
    site = Blog(4)
    late = site.stories[0]
    for visit in range(5):
        links = {f"{story.path}?visit=token{visit}": story for story in site.stories}
        site.routes |= {link: site.article(story) for link, story in links.items()}
        if visit < 4:
            for earlier in range(5):
                site.routes[f"{late.path}?visit=token{earlier}"] = Reply(status=404)
        rows = "".join(f'<li><a href="{link}">{story.title}</a>' for link, story in links.items())
        site.routes["/list"] = Reply(f"<ul>{rows}</ul>".encode())
        if visit == 4:
            site.routes |= {f"{late.path}?visit=token{n}": site.article(late) for n in range(5)}
        any_crawler.crawl(f"url={site.origin}/list", "images=false")
        clock.jump(days=1)
    assert sorted(row["title"] for row in any_crawler.table()) == sorted(
        s.title for s in site.stories
    )
    asked = [path for path in site.paths() if "?visit=" in path and late.path not in path]
    # To store each of the others, and for its look a day later.
    assert sorted(path.partition("?")[2] for path in asked) == sorted(
        ["visit=token0", "visit=token1"] * 3
    )


def briefs(crawler, listed, layout=LAYOUTS[1]):
    """A page of three stories, of which the release has made one."""
    site = Desk()
    parts = "".join(layout.format(n=n, title=TITLES[n], text=TEXTS[n]) for n in range(3))
    page = f"<title>Briefs</title><article><h1>Briefs</h1>{parts}</article>"
    site.routes["/briefs.html"] = Reply(page.encode())
    for n in range(listed):
        site.add(f"{site.origin}/briefs.html#n{n}", details=f"<title>{TITLES[n]}</title>")
    released.runner_like(crawler).seeds(site).crawl()
    assert crawler.urls() == [f"{site.origin}/briefs.html"]
    clock.jump(days=10)
    return site


@pytest.mark.parametrize(("layout", "earlier_runs"), [(LAYOUTS[0], 1), (LAYOUTS[1], 0)])
def test_recheck_all_takes_out_a_page_that_stood_for_its_stories(
    any_crawler, needs, layout, earlier_runs
):
    needs(released.whats_missing())
    site = briefs(any_crawler, 3, layout)
    for arguments in [()] * earlier_runs + [("recheck=all",), ()]:
        any_crawler.crawl(*arguments)
    assert {row["url"]: row["body"] for row in any_crawler.table()} == {
        f"{site.origin}/briefs.html#n{n}:~:": TEXTS[n].strip() for n in range(3)
    }


def test_so_does_it_in_a_watch(crawler, needs):
    needs(released.whats_missing())
    briefs(crawler, 3)
    with crawler.watching("recheck=all"):
        hurry_until(lambda: ["#" in row["url"] for row in crawler.table()] == [True] * 3)


@pytest.mark.parametrize("reason", ["has another story", "is listed itself"])
def test_recheck_all_keeps_a_page_that_is_more_than_its_listed_parts(crawler, needs, reason):
    needs(released.whats_missing())
    site = briefs(crawler, 2 if reason == "has another story" else 3)
    if reason == "is listed itself":
        site.add(f"{site.origin}/briefs.html", details="<title>Briefs</title>")
    crawler.crawl("recheck=all")
    bodies = {row["url"]: row["body"] for row in crawler.table()}
    assert TEXTS[2].strip() in bodies[f"{site.origin}/briefs.html"]


def test_a_feed_that_has_overflowed_is_paged_back_to_what_is_known(crawler):
    def publish(count):
        for _ in range(count):
            site.publish(clock.now(site.zone).replace(microsecond=0))
        rows = [f"<item><link>{url}</link></item>" for url in story_urls(site)[::-1]]
        for number in range(1, len(rows) // 5 + 1):
            items = "".join(rows[5 * number - 5 : 5 * number])
            path = "/city/feed/" + f"?paged={number}" * (number > 1)
            site.routes[path] = Reply(f"<rss><channel>{items}</channel></rss>".encode())

    site = Blog(0)
    publish(5)
    crawler.seeds(f"{site.origin}/city/feed/").crawl()
    clock.jump(hours=9)
    publish(10)
    crawler.crawl()
    crawler.assert_holds(story_urls(site))
