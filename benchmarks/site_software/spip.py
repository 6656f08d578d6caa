"""Debian's SPIP, on PHP's own server and SQLite."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.site_software.project import Project

FILLER = Path(__file__).resolve().with_name("fill_spip.php")
OPTIONS = """<?php
$GLOBALS['type_urls'] = 'propres_qs';
define('_DEBUG_BLOCK_QUEUE', true);  // its chores would call the server, which is busy with them
if (!function_exists('array_any')) {  // before PHP 8.4
    function array_any($all, $test) { return (bool) array_filter($all, $test); }
}
"""


@contextmanager
def spip(project: Project) -> Iterator[str]:
    blog, share = project.blog, Path(os.environ["DEBIAN_FOLDER"], "usr/share")
    # Its links lead to /etc and /var, and its loaders name /usr/share, so a copy gets its own.
    for name in ("spip", "php"):
        shutil.copytree(share / name, project.folder / name, ignore=_links)
    for file in project.folder.rglob("*.php"):
        if b"'/usr/share/" in (code := file.read_bytes()):
            file.write_bytes(code.replace(b"'/usr/share/", f"'{project.folder}/".encode()))
    for name in ("IMG", "local", "tmp", "config/bases"):
        (project.folder / "spip" / name).mkdir()
    project.write("spip/config/mes_options.php", OPTIONS)
    posts = [vars(post) | {"time": f"{post.time:%Y-%m-%d %H:%M:%S}"} for post in blog.posts]
    project.write("blog.json", json.dumps(vars(blog) | {"posts": posts, "origin": project.origin}))
    php = ("env", "-C", "spip", "php", "-d", f"date.timezone={blog.zone}")
    php += ("-d", f"include_path=.:{project.folder}/php")
    for step in ("install", "fill"):
        project.run(*php, FILLER, step)
    with project.serving(*php, "-S", project.address):
        yield "/spip.php?page=rubrique&id_rubrique=1"


def _links(folder: str, names: list[str]) -> list[str]:
    return [name for name in names if Path(folder, name).is_symlink()]
