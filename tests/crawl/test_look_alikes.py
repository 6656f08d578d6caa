"""Stories that pass for one another, and short texts that pass for a story."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support import clock, released
from tests.support.newsroom import Newsroom, faults
from tests.support.server import Reply, redirect

pytestmark = pytest.mark.slow


def visit(crawler, *pauses, arguments=()):
    for hours in pauses:
        clock.jump(hours=hours)
        crawler.crawl(*arguments, RETRY_TIMES=0)


def with_markup(reply, markup, before="</article>"):
    return replace(reply, body=reply.body.replace(before.encode(), (markup + before).encode(), 1))


def test_a_next_link_does_not_swallow_a_story_that_is_listed_itself(crawler):
    sites = named, mapped = Newsroom(2), Newsroom(2, "/map.xml")
    for site in sites:
        first, second = site.stories
        second.path, second.published_at = first.path.replace(".h", "-2.h"), first.published_at
        site.by_path[second.path] = second
        link = f'<a rel="next" href="{second.path}">Next</a>'
        site.routes[first.path] = with_markup(site.article(first), link)
    named.stories[1].title = named.stories[0].title
    brief = mapped.stories[1]
    brief.paragraphs = [f"{brief.title}, the council said on Monday."]
    visit(crawler.seeds(*sites), 0, 2)
    assert not faults(crawler.table(), sites)


def test_a_clone_with_a_text_of_its_own_is_not_merged_by_its_canonical_link(crawler):
    site = Newsroom(2)
    first, clone = site.stories
    clone.title, clone.published_at = first.title, first.published_at
    slug = first.title.lower().replace(" ", "-")
    first.path, clone.path = f"/a/{slug}/", f"/a/{slug}-copy/"
    link = f'<link rel="canonical" href="{site.url(first)}">'
    for story in site.stories:
        site.routes[story.path] = with_markup(site.article(story), link, "<title>")
    site.dead = {clone.path}
    visit(crawler.seeds(site), 0)
    site.dead = set()
    visit(crawler, 0)
    assert not faults(crawler.table(), [site])


def test_a_line_in_place_of_a_second_page_is_no_version(crawler):
    lines = [
        "SQLSTATE[HY000] [2002] Connection refused in /var/www/db.php, PDO::__construct()",
        "Too many visitors right now",
        "当前人数过多，系统繁忙",
    ]
    sites = [Newsroom(3) for _ in lines]
    sites[-1].stories[-1].published_at -= timedelta(days=30)
    for site, line in zip(sites, lines, strict=True):
        story = site.stories[-1]
        stub = replace(story, paragraphs=[line] * 4)
        site.routes[site.second_page(story)] = site.article(stub, part=1)
    visit(crawler.seeds(*sites), 0)
    assert "SQLSTATE" not in str(crawler.table())
    for site in sites:
        site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), sites)


def test_a_line_under_its_headline_is_no_version_of_an_old_story_or_if_it_is_no_sentence(crawler):
    site = Newsroom(9)
    old, new = site.stories[:2]
    old.published_at -= timedelta(days=30)
    for story, line in ((old, "Only the intranet may view such items."), (new, "{field.body/}")):
        site.routes[story.path] = site.article(replace(story, paragraphs=[line]))
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


UNKNOWN_NOTICE = "Mae'r darn hwn wrthi'n cael ei baratoi gan ein gohebwyr."


@pytest.mark.parametrize(
    ("first", "then", "revision"),
    [(4, 4, 1), (0, 0, 2), (4, 9, 2)],
    ids=["same", "unused", "moved"],
)
def test_a_line_is_no_version_of_a_story_whose_time_of_update_stays(crawler, first, then, revision):
    site = Newsroom(5)
    story = site.stories[1]
    crawler.seeds(site)
    for text, minutes, pauses in (([UNKNOWN_NOTICE], first, [0]), (story.paragraphs, then, [2, 1])):
        at = (story.published_at + timedelta(minutes=minutes)).isoformat()
        stamp = f'<meta property="article:modified_time" content="{at}">'
        page = site.article(replace(story, paragraphs=text))
        site.routes[story.path] = with_markup(page, stamp, "<title>")
        visit(crawler, *pauses)
    story.revision = revision
    assert len(crawler.lines()) == 5 and not faults(crawler.table(), [site])


def test_a_line_that_gave_way_to_one_story_is_no_flash_of_the_next(crawler):
    site = Newsroom(2)
    crawler.seeds(site)
    for _ in range(2):
        story = site.publish()
        site.routes[story.path] = site.article(
            replace(story, number=1, paragraphs=[UNKNOWN_NOTICE])
        )
        visit(crawler, 0)
        site.routes = {}
        visit(crawler, 2, 1)
    assert not [fault for fault in faults(crawler.table(), [site]) if site.url(story) in fault]


def test_a_page_that_ends_in_an_error_page_is_cut_off(crawler):
    site = Newsroom(2)
    whole = site.article(site.stories[0]).body
    error = b"<!DOCTYPE html><html><title>Error</title><body><p>It went wrong.</p></body></html>"
    site.routes[site.stories[0].path] = Reply(whole[: whole.rindex(b"<p>")] + error)
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_a_later_page_that_a_sitemap_lists_is_no_story_of_its_own(crawler):
    site = Newsroom(3, "/map.xml")
    sitemap, second = site.page("/map.xml"), site.origin + site.second_page(site.stories[-1])
    site.routes["/map.xml"] = with_markup(sitemap, f"<url><loc>{second}</loc></url>", "<url>")
    site.dead = {site.stories[-1].path}
    site.routes[site.second_page(site.stories[-1])] = site.article(site.stories[-1], part=1)
    visit(crawler.seeds(site), 0)
    site.dead = set()
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_a_notice_does_not_cost_the_story_that_has_taken_over_an_address(crawler):
    site = Newsroom(2, "/map.xml")
    story, sitemap = site.stories[-1], site.page("/map.xml")

    def list_it():
        stamp = f"<lastmod>{story.published_at.isoformat()}</lastmod>"
        site.routes["/map.xml"] = with_markup(sitemap, stamp, "</url>")

    list_it()
    visit(crawler.seeds(site), 0, 1)
    clock.jump(hours=23)
    site.reuse(story)
    list_it()
    site.trouble = lambda path: path == story.path and site.notice(0)
    visit(crawler, 0)
    site.trouble = lambda path: None
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_recheck_all_makes_one_of_a_story_and_its_amp_copy(crawler, needs):
    needs(released.whats_missing())
    site = Newsroom(2, "/map.xml")
    story = site.stories[0]
    copy = replace(story, paragraphs=[*story.paragraphs, "You are reading the fast edition."])
    site.routes[f"/amp{story.path}"] = site.article(copy)
    old = released.runner_like(crawler).seeds(site)
    old.crawl()
    row = f"<url><loc>{site.origin}/amp{story.path}</loc></url>"
    site.routes["/map.xml"] = with_markup(site.page("/map.xml"), row, "<url>")
    old.crawl()
    assert len(crawler.seeds(site).lines()) == 3
    visit(crawler, 24 * 10, arguments=["recheck=all"])
    assert not faults(crawler.table(), [site])


def test_a_second_page_is_not_stored_under_the_first_by_its_canonical_link(crawler):
    site = Newsroom(3, "/map.xml")
    story = site.stories[-1]
    story.path, site.second_page = "/a/701002/", lambda story: f"{story.path}2/"
    site.by_path[story.path], sitemap = story, site.page("/map.xml")
    second, link = site.second_page(story), f'<link rel="canonical" href="{site.url(story)}">'
    site.routes[second] = with_markup(site.article(story, part=1), link, "<title>")
    site.routes["/map.xml"] = replace(
        sitemap, body=sitemap.body.replace(story.path.encode(), second.encode())
    )
    visit(crawler.seeds(site), 0)
    del site.routes["/map.xml"]
    visit(crawler, 0)
    assert not faults(crawler.table(), [site])


def test_a_next_link_does_not_swallow_a_brief_of_another_day(crawler):
    sites = listed, unlisted = Newsroom(2, "/map.xml"), Newsroom(2, "/map.xml")
    for site in sites:
        first, brief = site.stories
        brief.path, brief.paragraphs = first.path.replace(".h", "-2.h"), ["No one was arrested."]
        brief.published_at -= timedelta(days=2)
        site.by_path[brief.path] = brief
        link = f'<a rel="next" href="{brief.path}">Next</a>'
        site.routes[first.path] = with_markup(site.article(first), link)
    listed.stories[1].title = listed.stories[0].title
    unlisted.routes[brief.path] = unlisted.article(unlisted.stories.pop())
    visit(crawler.seeds(*sites), 0, 24, 24, 24)
    assert not faults(crawler.table(), sites)


def test_a_short_page_with_nothing_to_compare_it_with_is_looked_at_again(crawler):
    site = Newsroom(1, "/map.xml")
    [story] = site.stories
    story.published_at -= timedelta(days=30)
    stub = replace(story, title="{{item.title}}", paragraphs=["{{item.content}}"])
    site.routes[story.path] = site.article(stub)
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_two_undated_stories_with_one_headline_that_a_sitemap_lists_stay_two(crawler):
    site = Newsroom(2, "/map.xml")
    first, second = site.stories
    first.path, second.path, second.title = "/a/the-blotter/", "/a/the-blotter-2/", first.title
    site.stamp = lambda story: ""
    link = f'<a rel="next" href="{second.path}">Next</a>'
    site.routes = {first.path: with_markup(site.article(first), link)}
    site.routes[second.path] = site.article(second)
    visit(crawler.seeds(site), 0, 2)
    bodies = ["\n".join(story.paragraphs) for story in site.stories]
    assert sorted(row["body"] for row in crawler.table()) == sorted(bodies)


def test_a_page_of_teasers_in_place_of_a_second_page_is_not_appended(crawler):
    site = Newsroom(6)
    long = next(story for story in site.stories if story.number % 6 == 0)
    teasers = "".join(
        f'<article><h2><a href="{it.path}">{it.title}</a></h2><p>{it.paragraphs[0]}</p></article>'
        for it in site.stories
    )
    site.routes[site.second_page(long)] = site.frame("Home", teasers)
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2, 24)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("has_pager", [True, False], ids=["stored whole", "stored in two"])
def test_recheck_all_takes_in_a_second_page_that_a_sitemap_listed(crawler, needs, has_pager):
    needs(released.whats_missing())
    site = Newsroom(3, "/map.xml")
    story = site.stories[-1]
    row = f"<url><loc>{site.origin}{site.second_page(story)}</loc></url>"
    listed = with_markup(site.page("/map.xml"), row, "<url>")
    site.routes["/map.xml"] = replace(listed, body=f"<urlset>{row}</urlset>".encode())
    old = released.runner_like(crawler).seeds(site)
    old.crawl()
    site.routes["/map.xml"] = listed
    if not has_pager:
        site.routes[story.path] = site.article(
            replace(story, number=1, paragraphs=story.paragraphs[:3])
        )
    old.crawl()
    assert len(crawler.seeds(site).lines()) == 4
    site.routes.pop(story.path, None)
    visit(crawler, 24 * 10, arguments=["recheck=all"])
    assert not faults(crawler.table(), [site])
    visit(crawler, 24)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("status", [301, 302])
def test_an_unlisted_story_that_a_bare_link_is_sent_to_for_an_hour_is_not_stored(crawler, status):
    site = Newsroom(5, "/map.xml")
    unlisted = site.stories.pop(0)
    site.routes[site.stories[0].path] = redirect(unlisted.path, status)
    visit(crawler.seeds(site), 0, 1)
    site.routes = {}
    visit(crawler, 1, 24)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize(("moved", "pauses"), [(1, [0, 24]), (2, [0])], ids=["one", "all"])
def test_a_bare_link_that_always_leads_to_another_number_gives_its_story(crawler, moved, pauses):
    site = Newsroom(2, "/map.xml")
    site.routes["/map.xml"] = site.page("/map.xml")
    for story in site.stories[:moved]:
        old, story.path = story.path, story.path.replace("/70", "/80")
        site.routes[old], site.by_path[story.path] = redirect(story.path), story
    visit(crawler.seeds(site), *pauses)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [
        ("/2027/01/03/bridge-reopens-today/", "/2027/01/04/bridge-reopens-today/", 301),
        ("/news/crash-hurts-3-on-ring-road", "/news/crash-hurts-4-on-ring-road", 301),
        ("/news/bridge-reopens-today", "/news/bridge-reopens-after-repairs", 302),
    ],
)
def test_a_bare_link_whose_slug_or_day_has_changed_gives_its_story_at_once(
    crawler, old, new, status
):
    site = Newsroom(2, "/map.xml")
    visit(crawler.seeds(site), 0)
    story = site.publish()
    story.number, story.path = 1, old
    site.routes = {old: redirect(new, status), new: site.article(story)}
    visit(crawler, 0.2)
    assert site.origin + new in crawler.urls()
