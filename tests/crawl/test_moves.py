"""Stories that get another address, or another headline in their list."""

from dataclasses import replace
from datetime import timedelta

import pytest

from tests.support import clock
from tests.support.newsroom import Newsroom, faults
from tests.support.server import Reply, Site, redirect

pytestmark = pytest.mark.slow


def visit(crawler, *pauses):
    for hours in pauses:
        clock.jump(hours=hours)
        crawler.crawl(RETRY_TIMES=0)
    return {row["url"]: row for row in crawler.table()}


def move(site, story, path):
    """Returns the path that it had."""
    old, story.path = story.path, path
    site.by_path[path] = site.by_path.pop(old)
    return old


def test_a_story_that_is_retitled_and_given_a_new_slug_stays_one(crawler):
    site = Newsroom(3)
    visit(crawler.seeds(site), 0)
    same_time, redated = site.stories[:2]
    redated.published_at += timedelta(hours=2)
    moved = {}
    for story, path in ((same_time, "/a/after-protests"), (redated, "/b/talks-701001.html")):
        story.title += " after protests"
        moved[old := move(site, story, path)] = story
        site.routes[old] = redirect(path, 301)
    rows = visit(crawler, 2)
    assert len(rows) == 3
    for old, story in moved.items():
        row = rows[site.origin + old]
        assert (row["title"], row["revision"]) == (story.title, 2)


def test_an_old_story_gets_a_look_when_its_text_turns_up_under_a_new_headline(crawler):
    site = Newsroom(2)
    story = site.publish(clock.now(site.zone).replace(second=0, microsecond=0) - timedelta(30))
    story.number = 1  # on one page
    visit(crawler.seeds(site), 0)
    story.title += " after protests"
    old = move(site, story, "/a/after-protests")
    site.routes[old] = redirect(story.path, 301)
    rows = visit(crawler, 2)
    assert len(rows) == 3 and rows[site.origin + old]["title"] == story.title


def test_a_story_that_moves_with_no_redirect_is_not_removed(crawler):
    site = Newsroom(3)
    visit(crawler.seeds(site), 0)
    early, late = site.stories[:2]
    move(site, early, "/b/early")
    site.dead.add(late.path)
    visit(crawler, 2)
    move(site, late, "/b/late")
    rows = visit(crawler, 25)
    assert [row["removed_at"] for row in rows.values()] == [None] * 3


def test_a_site_that_moves_to_another_host_is_not_stored_again(crawler):
    site, new = Newsroom(3), Site()
    new.get = site.page
    # Only a seed makes a private address one that may be fetched.
    before = visit(crawler.seeds(site, f"Other {new.origin}/none/"), 0)
    site.trouble = lambda path: redirect(new.origin + path, 301)
    story = site.publish()
    assert visit(crawler, 0).keys() == {*before, new.origin + story.path}


def test_what_a_backup_host_gave_gets_the_sites_address_when_that_is_back(crawler):
    site, backup = Newsroom(3), Site()
    backup.get = site.page
    before = visit(crawler.seeds(site, f"Other {backup.origin}/none/"), 0)
    site.trouble = lambda path: redirect(backup.origin + path)
    story, other = site.publish(), site.publish()
    meanwhile = {backup.origin + each.path for each in (story, other)}
    assert visit(crawler, 0).keys() == {*before, *meanwhile}

    site.trouble = lambda path: None
    site.reuse(other)  # so that the two hosts have different stories at this path
    backup.get = lambda path: Reply(status=503)
    urls = {*before, site.url(story), backup.origin + other.path, site.url(other)}
    assert visit(crawler, 0.1).keys() == urls
    site.correct(story)
    rows = visit(crawler, 25)
    assert rows[site.url(story)]["revision"] == 2
    for file in crawler.data.glob("*.sqlite3*"):
        file.unlink()
    assert visit(crawler, 0) == rows


def test_a_row_that_tries_out_headlines_leaves_a_look_for_the_end_of_the_week(crawler):
    site = Newsroom(2)
    story = site.stories[0]
    site.routes[story.path] = site.article(story)
    visit(crawler.seeds(site), 0)
    site.correct(corrected := replace(story, paragraphs=[*story.paragraphs]))
    for story.title in ("You will never guess this", "Why all are so angry") * 3:
        clock.jump(hours=13)
        crawler.crawl()
    site.routes[story.path] = site.article(corrected)
    assert visit(crawler, 7 * 24)[site.url(story)]["revision"] == 2


def test_a_story_that_only_a_backup_host_could_give_gets_its_own_address(any_crawler):
    crawler, site, backup = any_crawler, Newsroom(3), Site()
    backup.get = site.page
    site.trouble = lambda path: path.startswith("/a/") and redirect(backup.origin + path)
    visit(crawler.seeds(site, f"Other {backup.origin}/none/"), 0)
    site.correct(edited := site.stories[0])
    edited.revision = 2
    assert visit(crawler, 1)[backup.origin + edited.path]["revision"] == 2
    site.trouble = lambda path: None
    visit(crawler, 23)
    assert not faults(crawler.table(), [site])
    assert [row["url"] for row in crawler.table("revisions")] == [site.url(edited)]
    site.correct(edited)
    edited.revision = 3
    visit(crawler, 24 * 6)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("is_redirected", [True, False])
def test_a_move_stays_within_the_five_requests(crawler, is_redirected):
    site = Newsroom(2)
    story = site.stories[0]
    visit(crawler.seeds(site), 0, 1, 23)
    old = move(site, story, "/a/900001.html")
    if is_redirected:
        story.title += " after protests"
        site.routes[old] = redirect(story.path, 301)
    rows = visit(crawler, 24, 1, 24, 24 * 5, 24, 24 * 7)
    assert len(rows) == 2 and not rows[site.origin + old]["removed_at"]
    assert rows[site.origin + old]["title"] == story.title
    # Each of its two links has a first request.
    assert site.paths().count(old) + site.paths().count(story.path) <= 2 + 5


@pytest.mark.parametrize("path", ["/a/after-protests", "/b/talks-701000.html"])
def test_a_story_that_moves_with_a_new_headline_and_text_is_one_at_once(crawler, path):
    site = Newsroom(2)
    story = site.stories[0]
    visit(crawler.seeds(site), 0, 1, 23)
    old = move(site, story, path)
    story.title += " after protests"
    story.published_at += timedelta(hours=2 * ("talks" in path))
    site.correct(story)
    site.routes[old] = redirect(path, 301)
    rows = visit(crawler, 24)
    assert len(rows) == 2 and rows[site.origin + old]["revision"] == 2
    visit(crawler, 1, 24, 24 * 5, 24 * 7)
    assert site.paths().count(old) + site.paths().count(path) <= 2 + 5


def test_a_redirect_at_the_last_look_costs_no_sixth_request(crawler):
    site = Newsroom(2)
    story = site.stories[0]
    visit(crawler.seeds(site), 0, 1, 23)
    site.routes[story.path] = Reply(status=503)
    visit(crawler, 24 * 6, 72)
    site.routes = {story.path: redirect("/b/moved", 301), "/b/moved": site.article(story)}
    visit(crawler, 72, 24 * 7)
    assert not faults(crawler.table(), [site])
    assert site.paths().count(story.path) + site.paths().count("/b/moved") == 1 + 5


@pytest.mark.parametrize("status", [301, 302])
def test_a_bare_link_that_always_redirects_stays_within_the_five_requests(crawler, status):
    site = Newsroom(2, "/map.xml")
    story, path = site.stories[0], "/b/council-backs-the-new-bridge"
    site.routes = {story.path: redirect(path, status), path: site.article(story)}
    visit(crawler.seeds(site), 0, 1, 23)
    site.correct(story)
    site.routes[path] = site.article(story)
    assert visit(crawler, 24 * 6, 24)[site.origin + path]["revision"] == 2
    assert site.paths().count(story.path) + site.paths().count(path) <= 2 + 5


def test_a_story_whose_time_address_and_headline_all_change_stays_one(crawler):
    site = Newsroom(2)
    story = site.stories[0]
    visit(crawler.seeds(site), 0, 1, 23)
    old = move(site, story, "/b/after-protests")
    story.title = "Violin makers meet by the glacier"
    story.published_at += timedelta(hours=25)
    site.correct(story)
    site.routes[old] = redirect(story.path, 301)
    rows = visit(crawler, 24, 1, 24, 24 * 5, 24 * 7)
    assert len(rows) == 2 and rows[site.origin + old]["revision"] == 2
    assert site.paths().count(old) + site.paths().count(story.path) <= 2 + 5


@pytest.mark.parametrize("is_removed", [False, True])
@pytest.mark.parametrize("gate", ["", "/gate"])
def test_a_bounce_for_a_cookie_counts_among_the_five_requests(crawler, gate, is_removed):
    site = Newsroom(2)
    story = site.stories[0]
    back = Reply(status=302, headers={"Location": story.path, "Set-Cookie": "seen=1; Path=/"})

    def bounce():
        hit = next(hit for hit in reversed(site.hits) if hit.path == story.path)
        return None if hit.headers["Cookie"] else redirect(gate) if gate else back

    site.routes = {story.path: bounce, "/gate": back}
    visit(crawler.seeds(site), 0)
    first = site.paths().count(story.path)
    visit(crawler, 1, 23)
    site.dead.add(story.path) if is_removed else site.correct(story)
    rows = visit(crawler, 24 * 6, 24, 24 * 7)
    assert rows[site.url(story)]["revision"] == 2 - is_removed
    assert site.paths().count(story.path) - first <= 5


@pytest.mark.parametrize("last", ["/gone?from=2", "/", "/b/moved"])
def test_the_last_request_confirms_a_removal_but_follows_no_move(crawler, last):
    site = Newsroom(2)
    story = site.stories[0]
    visit(crawler.seeds(site), 0, 1)
    site.routes = {story.path: Reply(status=503), "/b/moved": site.article(story)}
    visit(crawler, 23)
    site.routes[story.path] = redirect("/gone?from=1")
    visit(crawler, 24 * 6)
    site.routes[story.path] = redirect(last, 301)
    site.publish()
    rows = visit(crawler, 24, 24 * 7)
    assert bool(rows[site.url(story)]["removed_at"]) == (last != "/b/moved")
    assert site.paths().count(story.path) + site.paths().count("/b/moved") <= 1 + 5


def test_a_temporary_redirect_that_only_adds_a_slash_costs_no_look(crawler):
    site = Newsroom(2)
    story = site.stories[0]
    visit(crawler.seeds(site), 0)
    site.routes = {story.path: redirect(story.path + "/"), story.path + "/": site.article(story)}
    visit(crawler, 1)
    site.correct(story)
    site.routes[story.path + "/"] = site.article(story)
    assert visit(crawler, 23)[site.url(story)]["revision"] == 2
    visit(crawler, 24 * 6, 24 * 7)
    assert site.paths().count(story.path) + site.paths().count(story.path + "/") <= 1 + 5


def test_new_addresses_in_a_sitemap_are_no_lasting_overflow(crawler):
    site = Newsroom(6, "/map.xml")
    visit(crawler.seeds(site), 0)
    for story in site.stories:
        old = move(site, story, story.path.replace("/a/", "/news/"))
        site.routes[old] = redirect(story.path, 301)
    visit(crawler, 2)
    assert crawler.run("status").status == 3
    site.publish()
    assert len(visit(crawler, 25)) == 7
    assert crawler.run("status").status == 0


def test_a_story_whose_address_was_respelt_is_marked_when_it_goes(crawler):
    site = Newsroom(3)
    story = site.stories[1]
    visit(crawler.seeds(site), 0)
    site.routes |= {
        story.path: redirect(f"{story.path}/", 301),
        f"{story.path}/": site.article(story),
    }
    visit(crawler, 1, 23)
    del site.routes[f"{story.path}/"]
    site.dead.add(story.path)
    assert visit(crawler, 24 * 6, 25)[site.url(story)]["removed_at"]
