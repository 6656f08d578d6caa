"""Nothing is final on one look: wrong pages, wrong identities, edits and removals."""

import json
import time
from dataclasses import replace
from datetime import timedelta
from itertools import repeat
from random import Random

import pytest

from newscrawler.workers.jobs import read_story
from tests.support import clock, prose, released
from tests.support.newsroom import FRESH_WORDS, NOTICES, Newsroom, faults
from tests.support.papers import Paper
from tests.support.server import NOT_FOUND, Reply, redirect
from tests.support.sites import Desk, paragraphs, story_page

pytestmark = pytest.mark.slow


def visit(crawler, *pauses, arguments=()):
    """A crawl after each of these pauses, in hours."""
    for hours in pauses:
        clock.jump(hours=hours)
        output = crawler.crawl(*arguments, RETRY_TIMES=0)
    return output


def row_of(crawler, site, story):
    return next(row for row in crawler.table() if row["url"] == site.url(story))


def without_last_line(*call, **options):
    article = read_story(*call, **options)
    return replace(article, body=article.body.rpartition("\n")[0])


def story_requests(site, story):
    return site.paths().count(story.path)


@pytest.mark.parametrize("seed_path", ["/latest/", "/map.xml"])
@pytest.mark.parametrize("style", ["bare", "framed", "dated"])
def test_notices_in_place_of_stories_are_not_stored(crawler, seed_path, style):
    site = Newsroom(12, seed_path)
    notices = {story.path: number % len(NOTICES) for number, story in enumerate(site.stories[-8:])}
    site.trouble = lambda path: (
        path in notices and site.notice(notices[path], style, len(site.hits))
    )
    visit(crawler.seeds(site), 0)
    assert crawler.urls() == sorted(map(site.url, site.stories[:4]))
    site.trouble = lambda path: None
    visit(crawler, 2)
    assert not faults(crawler.table(), [site]) and not crawler.failures()


def test_odd_pages_are_kept_out_though_no_row_names_the_story(crawler):
    site = Newsroom(8, "/map.xml")
    visit(crawler.seeds(site), 0)
    first, before = site.stories[0], crawler.urls()
    long, mixed, broken = [site.publish() for _ in range(4)][1:]
    canonical = f'<link rel="canonical" href="{site.url(first)}"><title>'.encode()
    whole = site.article(broken).body
    site.routes = {
        long.path: story_page("To our readers", texts=["We are moving to a new platform. " * 50]),
        # As a cache may mix them up, and as a script that dies leaves a page: with its length.
        mixed.path: Reply(site.article(first).body.replace(b"<title>", canonical)),
        broken.path: Reply(whole[: whole.index(broken.paragraphs[3].encode()) + 30]),
    }
    visit(crawler, 0)
    assert len(crawler.urls()) == len(before) + 1
    site.routes = {}
    visit(crawler, 0.5)
    assert not faults(crawler.table(), [site])


def test_a_wordy_dated_notice_at_one_bare_link_is_not_stored(crawler):
    site = Newsroom(8, "/map.xml")
    for each in site.stories:  # not far longer than the notice
        each.paragraphs = [" ".join(each.paragraphs)[:800].rpartition(" ")[0] + "."]
        each.number = 1  # on one page
    visit(crawler.seeds(site), 0)
    before, story = crawler.urls(), site.publish()
    site.routes[story.path] = site.notice(3, "dated")
    visit(crawler, 0)
    assert crawler.urls() == before
    site.routes = {}
    visit(crawler, 0.5)
    assert not faults(crawler.table(), [site])


def test_a_notice_that_lasts_for_days_is_never_believed(crawler):
    site = Newsroom(8)
    site.trouble = lambda path: path.startswith("/a/") and site.notice(0, "dated")
    visit(crawler.seeds(site), 0, 2, 25, 48, 48)
    assert not crawler.lines()
    assert set(crawler.reasons().values()) == {"the same page as at other addresses"}


def test_a_real_story_that_is_doubted_is_stored_once_it_has_stayed_the_same(crawler):
    site = Newsroom(8)
    odd = site.stories[-1]
    page = story_page("Quite another headline", texts=["Zebras were seen; nobody knows why. " * 4])
    site.trouble = lambda path: path == odd.path and page
    visit(crawler.seeds(site), 0, 2)
    assert crawler.reasons() == {site.url(odd): "the page is not the story that the list named"}
    visit(crawler, 24)
    assert row_of(crawler, site, odd)["title"] == "Quite another headline"

    # Had it been a placeholder after all, the story that replaces it is no edit.
    site.trouble = lambda path: None
    visit(crawler, 24)
    assert not faults(crawler.table(), [site])
    site.correct(odd)
    odd.revision = 2
    visit(crawler, 1)
    assert not faults(crawler.table(), [site])


def test_a_brief_among_long_stories_is_stored_at_once(crawler):
    site = Newsroom(10)
    brief = site.stories[-1]
    brief.title, brief.paragraphs = (
        "Ferry service suspended",
        ["The ferry is suspended until noon."],
    )
    visit(crawler.seeds(site), 0)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("notice", [(1, "framed"), (3, "dated")], ids=["short", "like a story"])
def test_a_notice_in_place_of_a_second_page_leaves_the_story_partial(crawler, notice):
    site = Newsroom(8)
    long = next(story for story in site.stories if story.number % 6 == 0)
    site.trouble = lambda path: "_2" in path and site.notice(*notice)
    visit(crawler.seeds(site), 0, 1, 1)
    row = row_of(crawler, site, long)
    assert (row["partial"], row["body"].split("\n")) == ("a missing page", long.paragraphs[:3])
    site.trouble = lambda path: None
    visit(crawler, 24)
    assert not faults(crawler.table(), [site]) and not crawler.failures()


def test_a_page_that_stays_cut_off_is_never_passed_off_as_whole(crawler):
    site = Newsroom(8)
    story = site.stories[-1]
    site.trouble = lambda path: path == story.path and site.cut_off(path)
    visit(crawler.seeds(site), 0, 2, 24)
    assert row_of(crawler, site, story)["partial"] == "a page that is cut off"
    site.trouble = lambda path: None
    visit(crawler, 24)
    assert not faults(crawler.table(), [site])


def stopping_at(site, place):
    """Stories come with no length, up to the place that a function finds in their bytes."""

    def trouble(path):
        body = path.startswith("/a/") and site.page(path).body
        return body and Reply(stream=lambda: [body[: place(body)]])

    site.trouble = trouble


def after_two_paragraphs(body):
    return body.index(b"</p>", body.index(b"</p>") + 1) + 4


@pytest.mark.parametrize("more", [0, 2, 30], ids=["at a tag", "in a tag", "in a sentence"])
def test_a_site_that_is_cut_off_from_the_start_is_completed_with_no_revision(crawler, more):
    site = Newsroom(5)
    for story in site.stories:  # which no calendar looks at again
        story.published_at -= timedelta(days=30)
    stopping_at(site, lambda body: after_two_paragraphs(body) + more)
    visit(crawler.seeds(site), 0, 2, 2)
    assert not (more and crawler.lines())
    site.trouble = lambda path: None
    visit(crawler, 24, 72)
    assert not faults(crawler.table(), [site])


def test_a_page_that_stops_at_a_tag_waits_with_those_that_break_off(crawler):
    site = Newsroom(5)
    first = site.stories[0].title.encode()
    stopping_at(site, lambda body: after_two_paragraphs(body) + 30 * (first not in body))
    visit(crawler.seeds(site), 0, 2, 2)
    assert not crawler.lines()


def test_a_site_that_never_closes_its_html_is_stored_whole(crawler):
    site = Newsroom(5)
    stopping_at(site, lambda body: body.index(b"</article>"))
    visit(crawler.seeds(site), 0, 2, 2)
    assert not faults(crawler.table(), [site])
    site.correct(site.stories[1])
    site.stories[1].revision = 2
    visit(crawler, 24, 72)
    assert not faults(crawler.table(), [site])


def test_a_dated_notice_that_one_bare_link_was_sent_to_goes_once_its_story_comes(crawler):
    site, elsewhere = Newsroom(5, "/map.xml"), "/status/2027/update.html"
    visit(crawler.seeds(site), 0)
    story = site.publish()
    replies = {story.path: redirect(elsewhere, 301), elsewhere: site.notice(3, "dated")}
    site.trouble = replies.get
    visit(crawler, 2)
    site.trouble = lambda path: None
    visit(crawler, 2, 24)
    assert not faults(crawler.table(), [site])


def test_mobile_and_amp_copies_are_one_story(crawler):
    site, page = Desk(), story_page("The new bridge opens to traffic")
    for path in (
        "/news/31415.html",
        "/m/31415.html",
        "/news/31415.amp.html",
        "/news/31415.html?k=a1",
    ):
        site.add(path, page)
    site.add("/elsewhere", page, "<title>The new bridge opens to traffic</title>")
    visit(crawler.seeds(site), 0, 22)
    assert len(crawler.lines()) == 1 and not crawler.failures()


def test_a_next_link_to_a_story_with_the_same_headline_does_not_swallow_it(crawler):
    site, link = Desk(), '<a rel="next" href="/council-report-2/">Next</a>'
    urls = []
    for day, path in ((3, "/council-report/"), (4, "/council-report-2/")):
        texts = [prose.paragraph(Random(f"{day}{n}"), "en") for n in range(5)]
        page = story_page("Council report", extra=f"<time>2024-05-0{day}</time>", texts=texts)
        urls.append(
            site.add(
                path, replace(page, body=page.body.replace(b"</art", link.encode() + b"</art"))
            )
        )
    visit(crawler.seeds(site), 0)
    assert {row["url"]: row["body"].count("\n") for row in crawler.table()} == dict.fromkeys(
        urls, 4
    )


def test_an_edit_raises_the_revision_and_the_earlier_version_stays(any_crawler):
    crawler, site = any_crawler, Newsroom(8)
    story, before = site.stories[-1], "\n".join(site.stories[-1].paragraphs)
    visit(crawler.seeds(site), 0, 0)
    assert story_requests(site, story) == 1
    story.paragraphs.append("An earlier version gave the wrong name for the quokka sanctuary.")
    story.revision = 2
    assert "1 edited" in visit(crawler, 1)

    assert not faults(crawler.table(), [site])
    [earlier] = crawler.table("revisions")
    assert (earlier["url"], earlier["revision"], earlier["body"]) == (site.url(story), 1, before)
    assert [row["revision"] for row in crawler.lines()] == [1] * 8
    assert site.url(story) in crawler.says("search", "quokka")
    for words, count in (
        (("-q", "quokka"), 1),
        (("-q", "wombat"), 0),
        (("--until", "2020-01-01"), 0),
    ):
        assert crawler.says("export", "revisions", *words).count('"replaced_at"') == count

    visit(crawler, 23, 24 * 6, 24 * 30)
    asked = [hit for hit in site.hits if hit.path == site.stories[0].path]
    assert [hit.status for hit in asked] == [200, 304, 304, 304]


def test_words_that_an_edit_took_out_are_neither_found_nor_exported(any_crawler):
    site = Newsroom(3)
    texts = site.stories[0].paragraphs
    texts[1] += " The quokka was blamed."
    visit(any_crawler.seeds(site), 0)
    assert "quokka" in any_crawler.says("export", "articles", "-q", "quokka")
    texts[1] = texts[1].replace("quokka", "wombat")
    visit(any_crawler, 1)
    exported = any_crawler.says("export", "articles")
    assert "wombat" in exported and "quokka" not in exported
    assert site.url(site.stories[0]) not in any_crawler.run("search", "quokka").output


NOISE = [
    lambda n: f"<p>Seen {n * 317 + 12} times</p>",
    lambda n: f"<p>阅读量：{n * 317 + 12}</p>",
    lambda n: f'<p>See also: <a href="/x/{n}">{prose.headline(Random(n), "en")}</a></p>',
    lambda n: f"<p>{prose.paragraph(Random(n), 'en')}</p>",
]


def test_counters_teasers_and_adverts_in_the_text_are_no_edits(crawler):
    site = Newsroom(8)
    crawler.seeds(site)
    for number, hours in enumerate((0, 1, 23, 24 * 6, 24)):
        for place, story in enumerate(site.stories):
            site.feet[story.path] = NOISE[place % len(NOISE)](number * 10 + place)
        visit(crawler, hours)
    assert {row["revision"] for row in crawler.table()} == {1}
    assert max(story_requests(site, story) for story in site.stories) <= 5


@pytest.mark.parametrize("counter", ["Dieser Beitrag wurde {} Mal gelesen.", "Aufrufe: {}"])
def test_a_number_at_the_foot_is_a_counter_if_other_stories_have_it_too(crawler, counter):
    site = Newsroom(7)
    crawler.seeds(site)
    for hours, views, fee in ((0, 10, 100), (1, 20, 100), (23, 30, 150), (1, 30, 150)):
        site.feet = {it.path: f"<p>{counter.format(views + it.number)}</p>" for it in site.stories}
        site.feet[site.stories[0].path] += f"<p>Gebühr: {fee} Euro</p>"
        visit(crawler, hours)
    rows = [row_of(crawler, site, story) for story in site.stories]
    assert [row["revision"] for row in rows] == [2] + [1] * 6 and "150 Euro" in rows[0]["body"]


def test_a_new_rule_makes_no_edit(crawler):
    site = Newsroom(5)
    site.etags = False
    visit(crawler.seeds(site), 0)
    crawler.says("rules", "add", crawler.rule(site, '[article]\nremove = ".text p:last-child"'))
    visit(crawler, 1)
    assert story_requests(site, site.stories[0]) == 2
    assert not faults(crawler.table(), [site])


def test_an_old_story_is_looked_at_only_when_its_row_changes(crawler):
    site = Newsroom(0)
    old = [
        site.publish(clock.now(site.zone).replace(microsecond=0) - timedelta(days=30))
        for _ in range(5)
    ]
    visit(crawler.seeds(site), 0, 1, 24)
    assert {story_requests(site, story) for story in old} == {1}
    old[0].title, old[0].revision = "Minister withdraws the plan", 2
    visit(crawler, 1)
    assert not faults(crawler.table(), [site])


def test_a_new_release_makes_no_edit(crawler, monkeypatch):
    site = Newsroom(5)
    site.etags = False
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr("newscrawler.__version__", "0.0.1")
        earlier_release.setattr("newscrawler.workers.jobs.read_story", without_last_line)
        visit(crawler.seeds(site), 0)
    assert row_of(crawler, site, site.stories[0])["body"].count("\n") == (
        len(site.stories[0].paragraphs) - 2
    )
    visit(crawler, 1)
    assert story_requests(site, site.stories[0]) == 2
    assert {row["revision"] for row in crawler.table()} == {1}


def test_a_feed_entry_that_changes_brings_a_look_and_looks_go_behind_new_stories(crawler):
    site, texts = Desk(), [prose.paragraph(Random(n), "en") for n in range(4)]
    dated = "<pubDate>Mon, 06 May 2024 10:00:00 GMT</pubDate>"
    stamp = '<updated xmlns="http://www.w3.org/2005/Atom">2024-05-06T{}:00:00Z</updated>'
    site.add("/old", story_page("An old story", texts=texts), dated + stamp.format(10))
    visit(crawler.seeds(site), 0, 2)
    site.items = []
    page = story_page("An old story", texts=[*texts, "The mayor has since denied it all."])
    site.add("/old", page, dated + stamp.format(11))
    news = [site.add(f"/new-{number}").removeprefix(site.origin) for number in range(3)]
    visit(crawler, 0)
    assert sorted(site.paths()[-4:-1]) == news and site.paths()[-1] == "/old"
    assert site.paths().count("/old") == 2 and len(crawler.table("revisions")) == 1


def test_a_feed_entry_whose_text_changes_brings_a_look_and_its_counter_does_not(crawler):
    site, texts = Desk(), [prose.paragraph(Random(n), "en") for n in range(4)]
    crawler.seeds(site)
    for comments, hurt, requests in ((0, 3, 1), (7, 3, 1), (7, 4, 2), (9, 4, 2)):
        lead = f"The police say that {hurt} people were hurt when the footbridge gave way at noon."
        summary = f"<![CDATA[<p>{lead}</p><p>Comments: {comments}</p><img src=/{comments}>]]>"
        row = (
            f"<pubDate>Mon, 06 May 2024 10:00:00 GMT</pubDate><description>{summary}</description>"
        )
        site.items = []
        site.add("/old", story_page("Bridge gives way", texts=[lead, *texts]), row)
        visit(crawler, 2)
        assert site.paths().count("/old") == requests
    assert [row["revision"] for row in crawler.table()] == [2]


def test_an_address_that_is_reused_each_day_keeps_every_story(crawler):
    site, titles = Desk(), [prose.headline(Random(day), "en") for day in range(8)]
    crawler.seeds(site)
    for title in titles:
        site.items = []
        site.add("/today.html", story_page(title), f"<title>{title}</title>")
        visit(crawler, 24)
    kept = crawler.table("revisions") + crawler.table()
    assert sorted(row["title"] for row in kept) == sorted(titles)


@pytest.mark.parametrize("differs_in", ["numbers", "words"])
def test_a_daily_report_at_one_address_keeps_every_day(crawler, differs_in):
    site, wanted = Desk(), []
    form = [prose.paragraph(Random(n), "en") for n in range(3)]
    crawler.seeds(site)
    for day in range(7):
        own = [f"The river stood at {day + n}.5 metres by the old mill at dawn." for n in (0, 9)]
        if differs_in == "words":
            own = [" ".join(prose.paragraph(Random(f"{day} {n}"), "en") for n in "abc")] * 2
        texts = [own[0], *form, f"Later: {own[1]}"]
        at, site.items = clock.now().isoformat(timespec="seconds"), []
        page = story_page("River report", extra=f'<time datetime="{at}"></time>', texts=texts)
        site.add("/today.html", page, f"<title>River report</title><pubDate>{at}</pubDate>")
        wanted.append((at, "\n".join(texts)))
        visit(crawler, 0)
        clock.jump(days=1)
    kept = crawler.table("revisions") + crawler.table()
    assert [(row["published_at"], row["body"]) for row in kept] == wanted


def test_a_correction_that_moves_the_date_leaves_the_story_its_first(crawler):
    site = Newsroom(5)
    visit(crawler.seeds(site), 0)
    first = row_of(crawler, site, story := site.stories[0])["published_at"]
    clock.jump(days=1)
    site.correct(story)
    story.published_at = clock.now(site.zone).replace(microsecond=0)
    visit(crawler, 0)
    assert [row_of(crawler, site, story)[it] for it in ("revision", "published_at")] == [2, first]


def test_an_undated_story_of_a_first_visit_is_looked_at_again(crawler):
    site, texts = Desk(), [prose.paragraph(Random(n), "en") for n in range(4)]
    site.add("/a", story_page("The ferry is back", texts=texts))
    visit(crawler.seeds(site), 0)
    site.routes["/a"] = story_page("The ferry is back", texts=texts[::-1])
    visit(crawler, 1)
    assert [(row["revision"], row["body"]) for row in crawler.table()] == [
        (2, "\n".join(texts[::-1]))
    ]


def test_a_long_error_page_is_known_whatever_its_numbers(crawler):
    site = Newsroom(8)
    line = "The pool could not open a connection within its time, at step {} of the request."
    site.trouble = lambda path: (
        path.startswith("/a/")
        and story_page("Server error", texts=[line.format(f"{path[3:9]}{n}") for n in range(30)])
    )
    visit(crawler.seeds(site), 0)
    assert not crawler.lines()


def test_rechecks_can_be_switched_off(crawler):
    site = Newsroom(5)
    visit(crawler.seeds(site), 0, 1, 24, arguments=["recheck=false"])
    assert {story_requests(site, story) for story in site.stories} == {1}


def test_a_story_is_removed_after_two_looks_a_day_apart_and_may_return(crawler):
    site = Newsroom(12)
    stories = site.stories[-5:]
    answers = [
        NOT_FOUND,
        story_page("Withdrawn", texts=["It is gone. " * 20]),
        site.placeholder(stories[2].path),
        redirect(site.seed_path, 301),
        site.frame("Gazette", ""),
    ]
    visit(crawler.seeds(site), 0)
    site.trouble = dict(zip((story.path for story in stories), answers, strict=True)).get
    visit(crawler, 1, 12)
    assert not any(row["removed_at"] for row in crawler.table())
    assert "5 removed" in visit(crawler, 12)
    visit(crawler, 24 * 6)
    for story in stories:
        row = row_of(crawler, site, story)
        assert row["removed_at"] and row["body"].split("\n") == story.paragraphs
    site.trouble = lambda path: None
    visit(crawler, 24 * 8)
    assert not faults(crawler.table(), [site])


def test_a_403_is_a_removal_only_off_the_list_and_while_older_stories_are_open(crawler):
    sites = unpublished, listed, archive = Newsroom(5), Newsroom(5), Newsroom(5)
    visit(crawler.seeds(*sites), 0, 1)
    story = unpublished.stories[2]
    unpublished.dead.add(story.path)
    for site, closed in ((unpublished, [story]), (listed, listed.stories[2:3])):
        site.routes |= {it.path: Reply(status=403) for it in closed}
    visit(crawler, 23, 25)
    archive.routes = {it.path: Reply(status=403) for it in archive.stories}
    for hours in (60, 60, 25, 25):
        for site in sites:
            site.publish(), site.publish()
        visit(crawler, hours, 1)
    assert [row["url"] for row in crawler.table() if row["removed_at"]] == [unpublished.url(story)]


def test_a_story_that_is_taken_down_by_law_is_removed_but_not_a_whole_site(crawler):
    sites = one, every = Newsroom(4), Newsroom(4)
    visit(crawler.seeds(*sites), 0)
    one.routes[one.stories[0].path] = Reply(status=451)
    every.routes = {story.path: Reply(status=451) for story in every.stories}
    visit(crawler, 1, 24)
    assert [row["url"] for row in crawler.table() if row["removed_at"]] == [one.url(one.stories[0])]


@pytest.mark.parametrize("etags", [True, False])
def test_a_removal_is_confirmed_though_the_sites_other_stories_answer_later(crawler, etags):
    site = Newsroom(2)
    site.etags = etags
    gone, other = site.stories
    visit(crawler.seeds(site), 0)
    site.routes[gone.path] = redirect(site.seed_path, 301)
    visit(crawler, 1)
    site.routes[other.path] = lambda: time.sleep(0.5)
    visit(crawler, 24)
    assert row_of(crawler, site, gone)["removed_at"]


def test_a_listed_story_that_is_missing_for_days_comes_back_within_five_looks(crawler):
    site = Newsroom(8)
    story = site.stories[-1]
    visit(crawler.seeds(site), 0)
    site.trouble = lambda path: path == story.path and NOT_FOUND
    visit(crawler, 1, *[24] * 9)
    assert row_of(crawler, site, story)["removed_at"]
    site.trouble = lambda path: None
    visit(crawler, 24 * 5)
    assert not faults(crawler.table(), [site]) and story_requests(site, story) == 1 + 5


def test_the_last_look_is_kept_to_confirm_a_removal_and_a_row_that_is_back_undoes_it(crawler):
    site = Newsroom(8)
    gone, listed = stories = site.stories[-2:]
    visit(crawler.seeds(site), 0, 1, 23)
    for story in stories:
        story.title, story.revision = f"{story.title} again", 2
    visit(crawler, 24)
    site.dead.add(gone.path)
    site.trouble = lambda path: path == listed.path and NOT_FOUND
    visit(crawler, 24 * 5, 24)
    assert not faults(crawler.table(), [site])
    assert [story_requests(site, story) for story in stories] == [1 + 5, 1 + 4]

    site.trouble = lambda path: None
    visit(crawler, 24 * 30)
    site.dead.clear()
    visit(crawler, 1, 24 * 30)
    assert not faults(crawler.table(), [site])
    assert [story_requests(site, story) for story in stories] == [1 + 5, 1 + 5]


def test_no_story_gets_more_than_five_later_looks_and_a_404_gets_its_second(crawler):
    site = Newsroom(16)
    paged = next(story for story in site.stories if story.number % 6 == 0)
    plain = [story for story in site.stories if story.number % 6]
    (*others, live, bumped, teased), busy = plain[1:], plain[0]
    site.trouble = lambda path: "_2" in path and Reply(status=403)
    visit(crawler.seeds(site), 0)
    # These go after so many looks of one kind.
    kinds = (Reply(status=503), site.notice(3, "dated"))
    scripts = [[kind] * looks for kind in kinds for looks in (1, 3)]
    scripts += [[], [None], [None] * 2, [site.frame("Gazette", "")] * 4]
    answers = {it.path: iter(script) for it, script in zip(others, scripts, strict=False)}
    gone = {site.origin + path for path in answers}
    answers[busy.path] = repeat(Reply(status=503))
    answers |= {it.path: repeat(site.article(it)) for it in (bumped, teased)}
    site.trouble = lambda path: (
        Reply(status=403) if "_2" in path else path in answers and next(answers[path], NOT_FOUND)
    )
    title = live.title
    for number, hours in enumerate([1, 12, 12, 24, 48, 72, 24, 24 * 7, 24 * 8, 24 * 30]):
        live.title = f"{title}, update {number}"
        bumped.published_at, teased.title = clock.now(), FRESH_WORDS[number % 8] * 4
        visit(crawler, hours)
    assert row_of(crawler, site, paged)["partial"]
    assert max(story_requests(site, story) for story in site.stories) == 1 + 5
    assert {story_requests(site, it) for it in (paged, live, busy, bumped, teased)} == {1 + 5}
    assert {row["url"] for row in crawler.table() if row["removed_at"]} == gone


def test_a_row_that_keeps_changing_leaves_two_looks_for_the_end_of_the_week(crawler):
    site = Newsroom(3)
    edited, gone = stories = site.stories[-2:]
    visit(crawler.seeds(site), 0, 1, 23)
    gone.title, gone.revision = f"{gone.title} again", 2
    for _ in range(2):
        edited.title += " again"
        visit(crawler, 12)
        site.routes[gone.path] = site.article(gone)
        title, gone.title = gone.title, f"{gone.title} too"
        visit(crawler, 1)
        gone.title = title
    site.correct(edited)
    edited.revision, site.routes = 3, {}
    site.dead.add(gone.path)
    visit(crawler, 24 * 5, 24)
    assert not faults(crawler.table(), [site])
    assert [story_requests(site, story) for story in stories] == [1 + 4, 1 + 5]


def test_a_headline_that_a_cut_off_list_breaks_in_two_is_no_change(crawler):
    site = Newsroom(5)
    story = site.stories[0]
    visit(crawler.seeds(site), 0, 1)
    listing = site.page("/latest/").body
    cut = listing[: listing.index(story.title.encode()) + 20]
    site.trouble = lambda path: path == "/latest/" and Reply(stream=lambda: [cut])
    visit(crawler, 2)
    site.trouble = lambda path: None
    visit(crawler, 2)
    assert story_requests(site, story) == 1 + 1


def test_a_list_page_that_stops_after_a_tag_and_has_a_length_is_cut_off(crawler):
    site = Newsroom(4)
    visit(crawler.seeds(site), 0)
    for _ in range(4):
        site.publish()
    listing = site.page("/latest/").body
    site.routes["/latest/"] = Reply(
        listing[: listing.index(b"<li>", listing.index(site.stories[-3].path.encode()))]
    )
    visit(crawler, 0.1)
    assert "incomplete" in crawler.run("status").output
    site.routes = {}
    visit(crawler, 0.1)
    assert not faults(crawler.table(), [site]) and "healthy" in crawler.says("status")


@pytest.mark.parametrize("count", [3, 9])
def test_a_list_that_no_longer_closes_its_html_is_believed_after_two_days(crawler, count):
    site = Newsroom(count)
    visit(crawler.seeds(site), 0)
    site.trouble = lambda path: (
        path.startswith("/latest/") and Reply(site.page(path).body.partition(b"<footer>")[0])
    )
    for _ in range(5):
        site.publish()
        visit(crawler, 25)
    assert not faults(crawler.table(), [site]) and "healthy" in crawler.says("status")


@pytest.mark.parametrize("has_length", [True, False])
def test_a_one_page_list_that_stops_after_its_footer_is_whole(crawler, has_length):
    site = Newsroom(5)
    listing = site.page("/latest/").body.removesuffix(b"</body></html>")
    site.routes["/latest/"] = Reply(listing) if has_length else Reply(stream=lambda: [listing])
    visit(crawler.seeds(site), 0)
    assert "healthy" in crawler.says("status")


def test_an_outage_at_the_end_of_the_week_leaves_two_looks_for_a_removal(crawler):
    site = Newsroom(3)
    story = site.stories[-2]
    visit(crawler.seeds(site), 0, 1, 23)
    site.trouble = lambda path: path == story.path and Reply(status=503)
    visit(crawler, 24 * 6, 24)
    site.trouble = lambda path: path == story.path and NOT_FOUND
    visit(crawler, 24, 24, 24 * 7)
    assert story_requests(site, story) == 1 + 5 and row_of(crawler, site, story)["removed_at"]


def test_one_404_marks_nothing_even_at_the_last_look(crawler):
    site = Newsroom(3)
    story = site.stories[-2]
    visit(crawler.seeds(site), 0, 1, 23)
    site.trouble = lambda path: path == story.path and Reply(status=503)
    visit(crawler, 24 * 6, 72)
    site.trouble = lambda path: path == story.path and NOT_FOUND
    visit(crawler, 72, 48)
    assert story_requests(site, story) == 1 + 5 and not row_of(crawler, site, story)["removed_at"]
    visit(crawler, 0, arguments=["recheck=all"])
    assert row_of(crawler, site, story)["removed_at"]


def test_a_story_that_takes_over_an_address_is_tried_as_a_new_link_is(crawler):
    site = Newsroom(3)
    story = site.stories[-2]
    visit(crawler.seeds(site), 0, 1, 23, 24 * 6)
    site.reuse(story)
    site.trouble = lambda path: path == story.path and Reply(status=503)
    visit(crawler, 24, 1, 24)
    site.trouble = lambda path: None
    visit(crawler, 24)
    assert not faults(crawler.table(), [site]) and len(crawler.table("revisions")) == 1


def test_an_edit_to_a_partial_story_keeps_the_earlier_version(crawler):
    site = Newsroom(6)
    paged = next(story for story in site.stories if story.number % 6 == 0)
    site.trouble = lambda path: "_2" in path and Reply(status=403)
    visit(crawler.seeds(site), 0)
    before, paged.revision = "\n".join(paged.paragraphs[:3]), 2
    site.correct(paged)
    site.trouble = lambda path: None
    visit(crawler, 1)
    assert not faults(crawler.table(), [site])
    assert [row["body"] for row in crawler.table("revisions")] == [before]


def test_placeholders_that_were_believed_heal_with_no_edit_and_no_alarm(crawler):
    site = Newsroom(12)
    visit(crawler.seeds(site), 0)
    new = [site.publish() for _ in range(6)]
    for story in new:  # each in words of its own, so that nothing gives it away
        text = f"{story.title} (zzz{'z' * (story.number % 7)})."
        site.routes[story.path] = site.article(replace(story, number=1, paragraphs=[text]))
    visit(crawler, 2)
    assert len(crawler.lines()) == 18 and "changed" in crawler.run("status").output
    site.routes = {}
    assert "edited" not in visit(crawler, 2)
    assert not faults(crawler.table(), [site]) and "healthy" in crawler.says("status")


def test_a_second_page_that_leads_to_a_story_of_the_same_minute_is_not_taken(crawler):
    site = Newsroom(0)
    stories = [site.publish(clock.now(site.zone).replace(microsecond=0)) for _ in range(8)]
    for story in stories:
        story.published_at = stories[0].published_at.replace(second=0)
    paged = next(story for story in stories if story.number % 6 == 0)
    other = next(story for story in stories if story is not paged)
    visit(crawler.seeds(site), 0)
    site.correct(paged)
    paged.revision = 2
    site.trouble = lambda path: "_2" in path and redirect(other.path)
    visit(crawler, 1)
    assert other.paragraphs[0] not in row_of(crawler, site, paged)["body"]
    site.trouble = lambda path: None
    visit(crawler, 24)
    assert not faults(crawler.table(), [site])


def test_a_second_page_that_leads_to_a_story_not_yet_seen_does_not_swallow_it(crawler):
    site = Newsroom(8)
    for story in site.stories:
        story.published_at = site.stories[0].published_at
    other = next(story for story in site.stories if story.number % 6)
    site.dead.add(other.path)
    answers = {other.path: site.article(other)}
    site.trouble = lambda path: redirect(other.path) if "_2" in path else answers.get(path)
    visit(crawler.seeds(site), 0)
    site.trouble, site.dead = lambda path: None, set()
    visit(crawler, 24)
    assert not faults(crawler.table(), [site])


def test_a_story_that_other_links_were_sent_to_is_not_deleted_as_a_stand_in(crawler):
    site = Newsroom(9)
    target, sent = site.stories[2], site.stories[-1]
    sent.title = " ".join(target.paragraphs[0].split()[:8])
    site.trouble = lambda path: path == sent.path and redirect(target.path, 301)
    listed, site.stories = site.stories, [each for each in site.stories if each is not target]
    site.routes[target.path] = site.article(target)
    visit(crawler.seeds(site), 0)
    site.stories = listed
    site.trouble = lambda path: (
        path.startswith("/a/") and path != target.path and redirect(target.path, 301)
    )
    for _ in range(3):
        site.publish()
    visit(crawler, 25)
    assert row_of(crawler, site, target)["partial"] == "a missing page"
    site.trouble = lambda path: None
    visit(crawler, 24, 24 * 6, 24)
    assert not faults(crawler.table(), [site])


def test_reprints_behind_one_redirecting_host_are_each_stored(crawler):
    aggregator, publishers = Desk(), [Desk(), Desk()]
    stories = [f"{site.origin}/wire" for site in publishers]
    for number, site in enumerate(publishers):
        site.routes["/wire"] = story_page("A story from the wire")
        aggregator.add(f"/go/{number}", redirect(stories[number]))
    # Only a seed lets the crawler reach a loopback address.
    crawler.seeds(aggregator, *publishers).attempt()
    assert crawler.urls() == sorted(stories)


def test_a_rebuilt_database_has_the_edits_removals_corrections_and_rules(crawler):
    site = Newsroom(8)
    visit(crawler.seeds(site), 0)
    site.correct(site.stories[0])
    site.dead.add(site.stories[1].path)
    visit(crawler, 1, 24)
    crawler.says("rules", "add", crawler.rule(site, '[article.extra]\nmast = "header a"'))
    crawler.says("replay", site.host)
    before = crawler.table(), crawler.table("revisions"), crawler.says("rules", "list")
    assert before[0][0]["extra"] == {"mast": "Gazette"} and len(before[1]) == 1
    kinds = {json.loads(line)["change"] for line in (crawler.data / "changes.jsonl").open()}
    assert kinds == {"revision", "removal", "correction", "rule"}

    for file in crawler.data.glob("*.sqlite3*"):
        file.unlink()
    visit(crawler, 0, 0)
    assert (crawler.table(), crawler.table("revisions"), crawler.says("rules", "list")) == before


@pytest.mark.parametrize("is_listed", [True, False])
def test_recheck_all_keeps_a_brief_that_many_links_lead_to(crawler, is_listed):
    site, title = Desk(), "Ferry service suspended"
    site.routes["/ferry"] = story_page(title, texts=["The ferry is suspended until noon. " * 14])
    row = f"<title>{title}</title>"
    if is_listed:
        site.add(f"{site.origin}/ferry", details=row)
    for number in range(5):
        site.add(f"/go/{number}", redirect("/ferry", 301), row)
    visit(crawler.seeds(site), 0)
    site.items = []
    site.add("/later")
    visit(crawler, 24 * 10, arguments=["recheck=all"])
    crawler.assert_holds([f"{site.origin}/ferry", f"{site.origin}/later"])


def test_one_command_puts_right_the_junk_that_the_release_stored(crawler, needs):
    needs(released.whats_missing())
    sites = stand_ins, detours, unkept = Newsroom(10), Newsroom(7), Newsroom(5)
    hit = {story.path: number for number, story in enumerate(stand_ins.stories[:3])}
    stand_ins.trouble = lambda path: (
        stand_ins.notice(hit[path], "dated")
        if path in hit
        else "_2" in path and stand_ins.notice(0)
    )
    for site in (detours, unkept):
        site.routes["/2027/update.html"] = site.notice(0, "dated")
        site.trouble = lambda path: path.startswith("/a/") and redirect("/2027/update.html", 301)
    old = released.runner_like(crawler)
    old.seeds(unkept).crawl(KEEP_PAGES_DAYS=0)
    old.seeds(stand_ins, detours).crawl()
    crawler.seeds(*sites)
    assert len(faults(crawler.table(), sites)) > 10

    for site in sites:
        site.trouble = lambda path: None
    visit(crawler, 24 * 10, arguments=["recheck=all"])
    assert not faults(crawler.table(), sites)


def test_text_that_recurs_across_a_sites_stories_is_left_out(crawler):
    site = Newsroom(12)
    appeal = (
        "<p>The Gazette has served the valley since 1902, and is owned by the people in it.</p>"
    )
    site.feet = {story.path: appeal for story in site.stories if story.number % 6}
    visit(crawler.seeds(site), 0, 1)
    assert not faults(crawler.table(), [site])
    assert not any("1902" in row["body_html"] for row in crawler.table())


def test_a_feeds_own_text_serves_until_the_page_can_be_had(crawler):
    site, texts = Desk(), [prose.paragraph(Random(n), "en") for n in range(5)]
    full = (
        f"<title>The whole of it</title><description><![CDATA[{paragraphs(texts)}]]></description>"
    )
    short = f"<title>The start of it</title><description>{texts[0][:60]}…</description>"
    whole, start = site.add("/a", Reply(status=403), full), site.add("/b", Reply(status=403), short)
    visit(crawler.seeds(site), 0, 1.1)
    rows = {row["url"]: (row["title"], row["body"], row["partial"]) for row in crawler.table()}
    assert rows == {
        whole: ("The whole of it", "\n".join(texts), None),
        start: ("The start of it", f"{texts[0][:60]}…", "only the feed's summary"),
    }
    site.routes["/b"] = story_page("The start of it", texts=texts[::-1])
    visit(crawler, 1)
    [row] = [row for row in crawler.table() if row["url"] == start]
    assert (row["body"].split("\n"), row["partial"], row["revision"]) == (texts[::-1], None, 1)


def test_a_page_that_has_never_come_is_not_removed_for_an_error_in_its_place(crawler):
    site, texts = Desk(), [prose.paragraph(Random(n), "en") for n in range(5)]
    error = Reply(b"<html><body><h1>No connection to the database</h1></body></html>")
    row = f"<title>The start of it</title><description>{texts[0][:90]}…</description>"
    url = site.add("/a", error, row)
    crawler.seeds(site)
    for number, hours in enumerate((0, 1, 1, 1, 1, 24, 24)):
        site.add(f"/other-{number}")
        visit(crawler, hours)
    assert [row["removed_at"] for row in crawler.table() if row["url"] == url] == [None]


def test_a_page_with_a_length_that_stops_after_a_paragraph_is_cut_off(crawler):
    def half(path):
        body = site.page(path).body
        return path.startswith("/a/") and Reply(b"</p>".join([*body.split(b"</p>")[:3], b""]))

    site = Newsroom(3)
    visit(crawler.seeds(site), 0)
    site.publish()
    site.trouble = half
    visit(crawler, 1)
    assert len(crawler.table()) == 3
    site.trouble = lambda path: None
    visit(crawler, 24)
    assert not faults(crawler.table(), [site])


def test_real_stories_with_no_date_or_no_end_are_stored_at_once(crawler):
    site = Newsroom(8, "/map.xml")
    visit(crawler.seeds(site), 0)
    undated, unended = site.publish(), site.publish()
    footer = b'<div class="site-footer">The Courier</div><p>'
    site.routes = {
        undated.path: story_page(undated.title, texts=[undated.title, *undated.paragraphs * 3]),
        unended.path: Reply(site.article(unended).body.partition(b"</body>")[0] + footer),
    }
    visit(crawler, 0)
    assert {site.url(undated), site.url(unended)} <= set(crawler.urls())


PAYWALL = ["Dieser Inhalt bleibt unseren zahlenden Kunden vorbehalten, bitte einloggen. " * 8]


@pytest.mark.parametrize("hidden", [1, 4])
def test_a_long_notice_under_the_headline_is_neither_story_nor_edit(crawler, hidden):
    site = Newsroom(8)
    visit(crawler.seeds(site), 0)
    stories = site.stories[:hidden] + [site.publish() for _ in range(hidden - 1)]
    site.routes = {it.path: site.article(replace(it, paragraphs=PAYWALL)) for it in stories}
    visit(crawler, 2)
    assert not any(PAYWALL[0][:30] in row["body"] for row in crawler.table())
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("language", ["en", "zh"])
def test_another_storys_text_under_the_headline_is_no_edit(crawler, language):
    site = Newsroom(4, language=language)
    site.stories[2].paragraphs += [prose.paragraph(Random(n), language) for n in range(5)]
    crawler.seeds(site).crawl()
    before = crawler.table()
    for story, other in zip(site.stories[:3], site.stories[1:], strict=True):
        site.routes[story.path] = site.article(replace(story, paragraphs=other.paragraphs))
    for hours in (2, 23, 150):
        clock.jump(hours=hours)
        crawler.crawl()
    assert crawler.table() == before


def test_a_paywall_that_stays_neither_removes_nor_shortens_a_story(crawler):
    site = Newsroom(10)
    visit(crawler.seeds(site), 0)
    for place, story in enumerate(site.stories[:6]):
        teaser = [story.paragraphs[0], story.paragraphs[1][:40] + "…"] * (place % 2)
        site.routes[story.path] = site.article(replace(story, paragraphs=teaser + PAYWALL))
    visit(crawler, 2, 25, 24 * 7, 25)
    assert not faults(crawler.table(), [site])


def test_a_story_that_came_under_a_wrong_charset_is_put_right(crawler):
    site = Paper(4, "/latest/", "ru", "blog")
    story = site.stories[-1]
    site.routes[story.path] = replace(site.article(story), kind="text/html; charset=windows-1251")
    visit(crawler.seeds(site), 0)
    assert row_of(crawler, site, story)["title"] != story.title
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_other_quotation_marks_are_no_edit(crawler):
    site = Newsroom(3)
    crawler.seeds(site)
    for said in ('"It\'s late - too late," she said.', "“It’s late – too late,” she said."):
        site.feet[site.stories[0].path] = f"<p>{said} The vote was put off until the spring.</p>"
        visit(crawler, 2)
    assert {row["revision"] for row in crawler.table()} == {1}


def test_adverts_from_a_small_pool_are_no_edits(crawler):
    site = Newsroom(5)
    pool = [f"<p>{prose.paragraph(Random(number), 'en')}</p>" for number in range(4)]
    crawler.seeds(site)
    for hours, drawn in ((0, "00011"), (2, "12200"), (24, "12200")):
        site.feet = {it.path: pool[int(n)] for it, n in zip(site.stories, drawn, strict=True)}
        visit(crawler, hours)
    assert {row["revision"] for row in crawler.table()} == {1}


def test_a_banner_a_passing_warning_and_a_storys_age_are_no_edits(crawler):
    site = Newsroom(8)
    aged, *others = site.stories
    crawler.seeds(site)
    for hours, age in ((0, "5 Minuten"), (2, "2 Stunden"), (23, "1 Tag")):
        site.feet = {aged.path: f"<p>Zuletzt von der Redaktion aktualisiert vor {age}</p>"}
        if hours:
            site.feet |= {
                it.path: "<p>Cet article date de plus d'une heure.</p>" for it in others[2:]
            }
        if hours == 2:
            site.feet |= {it.path: "<p>Deprecated: each() is to go.</p>" for it in others[:2]}
        visit(crawler, hours)
    assert {row["revision"] for row in crawler.table()} == {1}


def test_a_notice_that_a_first_visit_believed_leaves_no_revision(crawler):
    site = Newsroom(5, "/map.xml")
    site.routes = {site.stories[0].path: story_page("Hinweis", texts=[PAYWALL[0] * 2])}
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_a_flash_stays_as_a_revision_whatever_its_words(crawler):
    site = Paper(3, "/latest/", "en", "blog")
    flashes = [
        site.tongue.brief[1],
        "Two were taken to hospital. More details follow soon.",
    ]
    fulls = [story.paragraphs for story in site.stories]
    for story, flash in zip(site.stories, flashes, strict=False):
        story.paragraphs, story.revision = [flash], 2
    visit(crawler.seeds(site), 0)
    for story, full in zip(site.stories, fulls, strict=True):
        story.paragraphs = full
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])
    assert sorted(row["body"] for row in crawler.table("revisions")) == flashes


def test_a_recent_story_that_a_bare_link_gave_first_is_no_version_of_its_own(crawler):
    def giving_another(published_hours_ago):
        story = site.publish(clock.now(site.zone).replace(microsecond=0) - timedelta(minutes=20))
        at = story.published_at - timedelta(hours=published_hours_ago)
        site.routes[story.path] = site.article(site.write(replace(story, published_at=at), "x"))

    site = Paper(2, "/map.xml", "de", "blog")
    giving_another(-0.2)
    visit(crawler.seeds(site), 0)
    giving_another(30)
    giving_another(3)
    reused = site.publish()
    visit(crawler, 0)
    site.routes = {}
    clock.jump(hours=1)
    site.write(reused, "again").revision = 2
    reused.published_at = clock.now(site.zone).replace(microsecond=0)
    visit(crawler, 1, 2)
    assert not faults(crawler.table(), [site])


def test_an_upgrade_puts_only_the_last_weeks_stories_on_the_calendar(crawler, needs):
    needs(released.whats_missing())
    site = Newsroom(0)
    now = clock.now(site.zone).replace(microsecond=0)
    stories = [site.publish(now - timedelta(days=days)) for days in (30, 9, 1)]
    released.runner_like(crawler).seeds(site).crawl()
    visit(crawler.seeds(site), 2)
    assert [story_requests(site, story) for story in stories] == [1, 1, 2]


def test_a_permanent_redirect_of_all_stories_to_one_notice_merges_nothing(crawler):
    site = Newsroom(4)
    site.routes["/2027/update.html"] = site.notice(0, "dated")
    site.trouble = lambda path: path.startswith("/a/") and redirect("/2027/update.html", 301)
    visit(crawler.seeds(site), 0)
    assert not crawler.lines()
    site.trouble = lambda path: None
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def saying(site, story, *texts):
    return site.article(replace(story, number=1, paragraphs=texts))


def test_the_text_of_a_page_that_lacked_its_end_is_not_taken_for_a_notice(crawler):
    site = Newsroom(8)
    story = site.stories[2]
    second, whole = site.second_page(story), site.article(story, part=1).body
    site.routes[second] = Reply(stream=lambda: [whole[: whole.index(b"</article>")]])
    visit(crawler.seeds(site), 0)
    site.routes[second] = saying(site, story, "Too many calls on your network.")
    visit(crawler, 1)
    site.routes = {}
    visit(crawler, 2, 25)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize(
    "text",
    [
        "Blocked by the firewall under rule nine. Incident {number}f3a9.",
        'Readers off campus have to <a href="/login?back={path}">sign in</a> with a staff card.',
    ],
)
def test_a_notice_under_each_headline_is_known_whatever_its_id_or_way_back(crawler, text):
    site = Newsroom(4)
    for it in site.stories:
        site.routes[it.path] = saying(site, it, text.format(**vars(it)))
    visit(crawler.seeds(site), 0)
    assert not crawler.lines()
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize(
    "extra",
    ['<img src="/img/404.png">', '<a href="/help/">Help</a>', '<img src="/2020/11/x.png">'],
)
def test_a_picture_or_a_link_does_not_make_a_notice_an_old_story(crawler, extra):
    site = Newsroom(9)
    story = site.stories[0]
    story.published_at -= timedelta(days=30)
    text = f"Sorry, this content is temporarily unavailable. Please check again later. {extra}"
    site.routes[story.path] = saying(site, story, text)
    visit(crawler.seeds(site), 0)
    assert "2020" in extra or site.url(story) not in crawler.urls()
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize(
    "given", ["itself", "another story", "an unseen story", "a line with a way home"]
)
def test_an_old_story_gets_the_second_page_that_something_else_stood_in_for(crawler, given):
    site = Newsroom(9)
    story = site.stories[2]
    story.published_at -= timedelta(days=30)
    site.routes[site.second_page(story)] = {
        "itself": site.article(story),
        "another story": site.article(site.stories[-2]),
        "an unseen story": site.article(Newsroom(1).stories[0]),
        "a line with a way home": saying(site, story, 'Nix da. <a href="/">Zur Startseite</a>'),
    }[given]
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


def test_a_stub_that_completes_an_old_story_is_asked_for_again(crawler):
    site = Newsroom(9)
    story = site.stories[2]
    story.published_at -= timedelta(days=30)
    for reply in (NOT_FOUND, saying(site, story, "Nix da, Freunde."), None):
        site.routes[site.second_page(story)] = reply
        visit(crawler.seeds(site), 2)
    visit(crawler, 25)
    assert not faults(crawler.table(), [site])


def test_old_stories_that_all_gave_one_line_with_a_small_number_are_put_right(crawler):
    site = Newsroom(8)
    for place, story in enumerate(site.stories):
        story.published_at -= timedelta(days=30)
        site.routes[story.path] = saying(site, story, f"Heavy traffic. Queue position {place}.")
    visit(crawler.seeds(site), 0)
    site.routes = {}
    visit(crawler, 2)
    assert not faults(crawler.table(), [site])


@pytest.mark.parametrize("language", ["de", "ru"])
def test_letters_that_are_garbled_for_an_hour_make_no_revision(crawler, language):
    site = Paper(8, "/map.xml", language, "blog")
    visit(crawler.seeds(site), 0)
    site.publish().paragraphs[0] += " Grüße aus Köln."
    for story in site.stories:
        twice = site.article(story).body.decode("cp1252", "replace")
        site.routes[story.path] = Reply(twice.encode())
    visit(crawler, 2)
    site.routes = {}
    visit(crawler, 2, 25)
    assert not faults(crawler.table(), [site])
