"""Several runs, each in a folder of its own, on one real database."""

import itertools
import os
import shutil
import signal
import time
from contextlib import ExitStack

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from newscrawler.frontier.cluster.shares import share_of
from newscrawler.storage.leases import LEASE_SECONDS, Peer
from tests.support import clock
from tests.support.archive import connected
from tests.support.repositories import Repository
from tests.support.runner import PATIENCE, story_urls, wait_until
from tests.support.server import Reply, Site, png
from tests.support.sites import Blog, Desk
from tests.support.warm import WarmRunner, hurry_until


@pytest.fixture
def nodes(tmp_path, mysql_server):
    """Three runners. Each names itself to the sites in its user agent."""
    database, runners = mysql_server.new_database(), []
    for number in range(3):
        (tmp_path / str(number)).mkdir()
        runners.append(WarmRunner(tmp_path / str(number), database))
        runners[-1].settings |= {"USER_AGENT": f"node{number}", "WORKERS": 1}
    return runners


def senders(site):
    return [hit.headers["User-Agent"] for hit in site.hits]


def assert_stored_once(nodes, urls):
    assert sorted(row["url"] for row in nodes[0].table()) == sorted(urls)
    assert sorted(url for node in nodes for url in node.urls()) == sorted(urls)


def slow_sites(count, stories):
    sites = [Blog(stories) for _ in range(count)]
    for site in sites:
        site.latency = 1
    return sites


def wait_for_senders(count, *sites):
    """Before the clock is hurried, or the work might be done before the last node has started."""
    wait_until(lambda: len({name for site in sites for name in senders(site)}) == count)


def statuses(*runs):
    hurry_until(lambda: None not in [run.poll() for run in runs], gain=60)
    return [run.poll() for run in runs]


def start_all(stack, nodes, sites, *arguments, **settings):
    return [stack.enter_context(n.seeds(*sites).running(*arguments, **settings)) for n in nodes]


@settings(derandomize=True, max_examples=100)
@given(st.lists(st.integers(0, 30), min_size=1, max_size=7), st.integers(0, 100))
def test_shares_are_even_and_leave_no_host_out(holdings, hosts):
    mates = [Peer(str(number), "job", 0, held) for number, held in enumerate(holdings)]
    shares = [share_of(mate.id, mates, hosts) for mate in mates]
    assert sum(shares) == hosts
    assert max(shares) - min(shares) <= 1


def test_nodes_that_start_together_on_an_empty_database_share_a_run(nodes, tmp_path):
    sites, shared = slow_sites(10, 10), tmp_path / "pictures"
    with ExitStack() as stack:
        runs = start_all(stack, nodes, sites, CONCURRENT_REQUESTS_PER_DOMAIN=1, IMAGES_STORE=shared)
        wait_for_senders(3, *sites)
        assert statuses(*runs) == [0, 0, 0]

    assert_stored_once(nodes, story_urls(*sites))
    assert min(len(node.lines()) for node in nodes) >= 18
    paths = {row["url"]: row["front_image_path"] for node in nodes for row in node.lines()}
    for site in sites:
        for story in filter(lambda story: story.image, site.stories):
            saved = shared / paths[site.origin + story.path]
            assert saved.read_bytes() == site.get(story.image).body
        assert min(b.at - a.at for a, b in itertools.pairwise(site.hits)) >= site.latency
    assert not [run for run in runs if "Traceback" in run.log.read_text()]


def test_the_others_finish_for_a_killed_node_and_a_frozen_one_does_no_harm(nodes, mysql_server):
    sites, database = slow_sites(6, 20), nodes[0].environment["MYSQL_DBNAME"]

    def has_renewed():
        [[expires_at]] = mysql_server.execute("SELECT max(expires_at) FROM nodes", database)
        return expires_at > time.time() + LEASE_SECONDS * 3 / 4

    with ExitStack() as stack:
        runs = start_all(stack, nodes, sites, "images=false", CONCURRENT_REQUESTS_PER_DOMAIN=1)
        survivor, killed, frozen = runs
        wait_until(lambda: all(len(node.lines()) >= 3 for node in nodes))
        os.killpg(killed.pid, signal.SIGKILL)
        os.killpg(frozen.pid, signal.SIGSTOP)
        lost = [site for site in sites if senders(site)[-1:] != ["node0"]]
        assert lost
        # In two steps, so that only the leases of those who do not renew them run out.
        for _ in range(2):
            clock.jump(LEASE_SECONDS / 2)
            wait_until(has_renewed)
        wait_until(lambda: all(senders(site)[-1:] == ["node0"] for site in lost))
        os.killpg(frozen.pid, signal.SIGCONT)
        assert statuses(survivor, frozen) == [0, 0]

    urls = sorted(story_urls(*sites))
    assert sorted(row["url"] for row in nodes[0].table()) == urls
    assert sorted({url for node in nodes for url in node.urls()}) == urls
    for site in sites:
        assert min(b.at - a.at for a, b in itertools.pairwise(site.hits)) >= site.latency
    assert "leases have run out" in frozen.log.read_text()
    assert "Traceback" not in frozen.log.read_text()


def test_a_record_that_a_dead_node_had_only_in_its_file_is_in_the_database_once(nodes):
    site, (dead, other, elsewhere) = Desk(), nodes
    urls = [site.add("/first")]
    # A file that is ahead of the shared database, as a death between the two leaves it.
    elsewhere.environment = {k: v for k, v in elsewhere.environment.items() if "MYSQL_" not in k}
    elsewhere.seeds(site).crawl("images=false")
    dead.data.mkdir()
    shutil.copy(elsewhere.data / "articles.jsonl", dead.data)
    for node in (other, dead):
        node.seeds(site).crawl("images=false")
        node.assert_holds(urls)


def test_a_node_that_freezes_inside_a_transaction_holds_nobody_up(nodes, mysql_server):
    (frozen, other, _), first, second = nodes, Blog(1), Blog(3)
    # MySQL ends a silent connection by a clock of its own.
    frozen.constants["newscrawler.extensions.database.SILENT_SECONDS"] = 4
    frozen.constants["newscrawler.extensions.cluster.SILENT_SECONDS"] = 4
    with frozen.seeds(first).watching("images=false") as watch:
        wait_until(lambda: frozen.lines() and frozen.table())
        # Every writer of articles needs this row. The node gets it once it is frozen.
        with connected(frozen) as holder:
            holder.exec_driver_sql("UPDATE arrivals SET turns = turns + 1")
            first.publish()
            waiting = "SELECT 1 FROM information_schema.processlist WHERE info LIKE 'UPDATE arriv%'"
            wait_until(lambda: mysql_server.execute(waiting))
            os.killpg(watch.pid, signal.SIGSTOP)
        other.seeds(second).crawl("images=false")
        os.killpg(watch.pid, signal.SIGCONT)
        wait_until(lambda: len(frozen.table()) == 5)
    assert_stored_once(nodes, story_urls(first, second))


def test_a_node_that_joins_a_watch_gets_its_share_and_one_that_leaves_hands_it_back(
    nodes, mysql_server
):
    sites, (first, second, _) = [Blog(1) for _ in range(6)], nodes

    def polled_by_second():
        return sum(senders(site)[-1:] == ["node1"] for site in sites)

    with first.seeds(*sites).watching("images=false"):
        hurry_until(lambda: len(first.lines()) == 6)
        with second.seeds(*sites).watching("images=false") as joiner:
            hurry_until(lambda: polled_by_second() == 3)
            for site in sites:
                site.publish()
            hurry_until(lambda: len(first.lines()) + len(second.lines()) == 12)
            joiner.terminate()
            assert joiner.wait(PATIENCE) == 0
        # So that no lease that it has kept would run out.
        database = first.environment["MYSQL_DBNAME"]
        mysql_server.execute("UPDATE nodes SET expires_at = expires_at + 86400", database)
        hurry_until(lambda: polled_by_second() == 0)
    assert len(second.lines()) == 3
    assert_stored_once(nodes, story_urls(*sites))


def test_the_other_spiders_share_their_hosts_too(nodes):
    repositories, galleries = [Repository(), Repository()], [Site(), Site()]
    jars = [each.add(f"org/a{n}/1/a{n}-1.jar") for each in repositories for n in range(8)]
    for gallery in galleries:
        gallery.routes |= {f"/{n}.png": png(f"{gallery.origin}{n}") for n in range(16)}
        gallery.routes["/"] = Reply("".join(f'<img src="{p}">' for p in gallery.routes).encode())
    pictures = [f"{gallery.origin}/{n}.png" for gallery in galleries for n in range(16)]
    for spider, name, sites, urls in (
        ("maven_jars", "jars", repositories, jars),
        ("images", "images", galleries, pictures),
    ):
        for site in sites:
            site.latency = 0.7
        with ExitStack() as stack:
            options = {"spider": spider, "CONCURRENT_REQUESTS_PER_DOMAIN": 1}
            runs = start_all(stack, nodes[:2], [f"[{spider}]", *sites], **options)
            wait_for_senders(2, *sites)
            assert statuses(*runs) == [0, 0]
        assert sorted(row["url"] for row in nodes[0].table(name)) == sorted(urls)
        assert sorted(nodes[0].urls(name) + nodes[1].urls(name)) == sorted(urls)
        assert all(node.lines(name) for node in nodes[:2])


def test_a_seed_list_that_is_edited_on_one_node_only_stores_nothing_twice(nodes):
    sites, added, (first, second, _) = [Blog(1) for _ in range(4)], Blog(1), nodes
    with ExitStack() as stack:
        for node in (first, second):
            stack.enter_context(node.seeds(*sites).watching("images=false"))
        hurry_until(lambda: {"node0", "node1"} == {n for s in sites for n in senders(s)[-1:]})
        # A second seed on one host, so that both nodes follow that host's first.
        second.seeds(*sites, added, f"{sites[0].origin}/tag/transport/")
        hurry_until(lambda: added.hits and "/tag/transport/" in sites[0].paths())
        for site in (*sites, added):
            site.publish()
        hurry_until(lambda: len(nodes[0].table()) >= 10)
    assert_stored_once(nodes, story_urls(*sites, added))


def test_a_restarted_node_does_not_wait_for_its_own_leases(mysql_crawler, mysql_server):
    site, database = Desk(), mysql_crawler.environment["MYSQL_DBNAME"]
    site.add("/before")
    with mysql_crawler.seeds(site).watching():
        wait_until(mysql_crawler.lines)
    mysql_server.execute("UPDATE nodes SET expires_at = expires_at + 86400", database)
    after = site.add("/after")
    with mysql_crawler.watching():
        wait_until(lambda: after in mysql_crawler.urls())


def test_nodes_take_turns_at_a_host_that_both_are_led_to(nodes):
    shared, feed = Desk(), Desk()
    shared.latency = 0.3
    urls = [feed.add(shared.add(f"/linked/{number}")) for number in range(25)]
    shared.items.clear()
    urls += [shared.add(f"/own/{number}") for number in range(25)]
    # Both name the shared host, which is at a private address.
    shared.routes["/empty.xml"] = Reply(b"<rss><channel></channel></rss>")
    with ExitStack() as stack:
        lists = ([shared], [feed, f"{shared.origin}/empty.xml"])
        runs = [
            stack.enter_context(node.seeds(*seeds).running(CONCURRENT_REQUESTS_PER_DOMAIN=1))
            for node, seeds in zip(nodes, lists, strict=False)
        ]
        wait_for_senders(2, shared, feed)
        assert statuses(*runs) == [0, 0]

    assert_stored_once(nodes, urls)
    assert len(list(itertools.groupby(senders(shared)))) > 2
    assert min(b.at - a.at for a, b in itertools.pairwise(shared.hits)) >= shared.latency


def test_a_pause_that_a_site_asked_of_one_node_binds_the_next(nodes):
    site = Desk()
    site.add("/story", Reply(status=429, headers={"Retry-After": "3600"}))
    nodes[0].seeds(site).crawl()
    site.hits.clear()
    assert "owed a pause" in nodes[1].seeds(site).attempt().output
    assert not site.hits
