"""Crawl blogs that real publishing programs have made, and count the posts stored wholly right."""

import argparse
import mimetypes
import os
import socket
import sys
import tempfile
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import ProxyHandler, build_opener

from benchmarks.site_software.posts import make_blog
from benchmarks.site_software.programs import PROGRAMS, Program
from benchmarks.site_software.project import Project
from benchmarks.site_software.scoring import FIELDS, faults
from benchmarks.site_software.wordpress import wordpress
from tests.support.mysql import Server, free_port
from tests.support.runner import Runner
from tests.support.server import NOT_FOUND, Reply, Site


class Files(Site):
    def __init__(self, root: Path) -> None:
        super().__init__()
        self._root = root

    def get(self, path: str) -> Reply:
        file = self._root / unquote(urlsplit(path).path).lstrip("/")
        file = file / "index.html" if file.is_dir() else file
        if not file.is_file():
            return NOT_FOUND
        return Reply(file.read_bytes(), mimetypes.guess_type(file)[0] or "text/plain")


def leave_the_network() -> None:
    """The programs call home, so start again where there is only loopback."""
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        command = [sys.executable, "-m", "benchmarks.site_software", *sys.argv[1:]]
        script = 'ip link set lo up && exec "$@"'
        os.execvp("unshare", ["unshare", "-rn", "sh", "-c", script, "sh", *command])


def publish(
    programs: list[Program], folder: Path, node_modules: Path, stack: ExitStack
) -> list[tuple[Program, Project, str]]:
    """Each program's English and Chinese blog, served, with its seed."""
    sites, database = [], None
    for program in programs:
        for language in ("en", "zh"):
            home = folder / f"{program}-{language}"
            home.mkdir()
            blog = make_blog(language, one_author=program.one_author)
            if program.generate:
                project = Project(
                    blog, home, Files(home / "public").origin, program.theme, node_modules
                )
                sites.append((program, project, project.origin + program.generate(project)))
                continue
            origin = f"http://127.1.{len(sites)}.1:{free_port()}"
            project = Project(blog, home, origin, program.theme, node_modules)
            if program.serve:
                path = stack.enter_context(program.serve(project))
                sites.append((program, project, origin + path))
                continue
            if not database:
                (folder / "mariadb").mkdir()
                database = Server(folder / "mariadb")
                stack.callback(database.stop)
            stack.enter_context(wordpress(project, database))
            sites.append((program, project, f"{origin}/"))
    return sites


def seed_line(program: Program, project: Project, url: str) -> str:
    options = "" if program.shows_zone else f" timezone={project.blog.zone}"
    return f"{project.folder.name} {url}{options}"


def score(program: Program, project: Project, stored: list[dict], verbose: bool) -> Counter[str]:
    rows = [row for row in stored if row["url"].startswith(project.origin)]
    counts = Counter(posts=len(project.blog.posts), other=len(rows))
    for post in project.blog.posts:
        wrong = ["not stored"]
        if row := next((row for row in rows if post.slug in row["url"]), None):
            rows.remove(row)
            page = build_opener(ProxyHandler({})).open(row["url"]).read().decode()
            project.write(f"{post.slug}.html", page)
            wrong = list(faults(post, row, page, program))
            counts.update(set(FIELDS) - {fault.split()[0] for fault in wrong})
            counts.update(stored=1, other=-1, right=int(not wrong))
        for fault in wrong if verbose else ():
            print(f"    {project.folder.name} {post.slug}: {fault}")
    for row in rows if verbose else ():
        print(f"    {project.folder.name} is no post: {row['url']}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.site_software", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="NAME", help="such as hexo or hexo-next; by default all")
    add("--node-modules", type=Path, default=Path(__file__).with_name("node_modules"))
    add("--keep", type=Path, metavar="FOLDER", help="a new folder for the sites and the archive")
    add("--verbose", action="store_true", help="list each fault")
    options = parser.parse_args()
    programs = [it for it in PROGRAMS if not options.names or {it.name, str(it)} & {*options.names}]
    if not programs:
        parser.error(f"choose from {', '.join(map(str, PROGRAMS))}")
    leave_the_network()

    with ExitStack() as stack:
        folder = (
            options.keep or Path(stack.enter_context(tempfile.TemporaryDirectory()))
        ).resolve()
        folder.mkdir(exist_ok=True)
        sites = publish(programs, folder, options.node_modules.resolve(), stack)
        crawler = Runner(folder).seeds(*(seed_line(*site) for site in sites))
        crawler.patience = 900
        crawler.attempt()
        stored = crawler.table()
        table = {str(program): Counter[str]() for program in programs}
        for program, project, _ in sites:
            table[str(program)].update(score(program, project, stored, options.verbose))
    table["all"] = total = sum(table.values(), Counter())
    columns = ("posts", "stored", *FIELDS, "right", "other")
    print(f"{'':30}" + "".join(f"{column:>8}" for column in columns))
    for name, counts in table.items():
        print(f"{name:30}" + "".join(f"{counts[column]:8}" for column in columns))
    sys.exit(total["right"] < total["posts"] or total["other"] > 0)


if __name__ == "__main__":
    main()
