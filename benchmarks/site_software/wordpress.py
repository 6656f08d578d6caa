"""Debian's WordPress, on PHP's own server and a throwaway MariaDB."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.site_software.project import PER_PAGE, Project
from tests.support.mysql import Server

INSTALLED = Path("/usr/share/wordpress")
FILLER = Path(__file__).resolve().with_name("fill_wordpress.php")


@contextmanager
def wordpress(project: Project, database: Server) -> Iterator[None]:
    blog, installed, root = project.blog, INSTALLED, project.folder.parent / "wordpress"
    # Other releases of Debian have further themes, and the WordPress that they need.
    if not (INSTALLED / "wp-content/themes" / project.theme).exists():
        installed = Path(os.environ["DEBIAN_FOLDER"], "usr/share/wordpress")
        root = root.with_name("wordpress-unpacked")
    if not root.exists():
        # Debian's own wp-config.php reads /etc, so a copy gets another.
        shutil.copytree(installed, root, ignore_dangling_symlinks=True, ignore=_left_out)
        (root / "wp-config.php").write_text(
            "<?php foreach (json_decode(file_get_contents(getenv('BLOG')), true)['constants']"
            " as $name => $value) define($name, $value);"
            " $table_prefix = 'wp_'; require_once ABSPATH . 'wp-settings.php';"
        )
    mysql = database.new_database()
    constants = {
        "DB_HOST": f"{mysql['MYSQL_HOST']}:{mysql['MYSQL_PORT']}",
        "DB_NAME": mysql["MYSQL_DBNAME"],
        "DB_USER": mysql["MYSQL_USER"],
        "DB_PASSWORD": mysql["MYSQL_PASSWORD"],
        "DB_CHARSET": "utf8mb4",
        "WP_HOME": project.origin,
        "WP_SITEURL": project.origin,
        "WP_DEFAULT_THEME": project.theme,
        "WP_CONTENT_DIR": str(installed / "wp-content"),
        "WP_HTTP_BLOCK_EXTERNAL": True,
        "DISABLE_WP_CRON": True,
    }
    options = {
        "blogname": blog.name,
        "WPLANG": blog.word("", "zh_CN"),
        "date_format": blog.word("F j, Y", "Y年n月j日"),
        "timezone_string": blog.zone,
        "posts_per_page": PER_PAGE,
    }
    posts = [vars(post) | {"time": f"{post.time:%Y-%m-%d %H:%M:%S}"} for post in blog.posts]
    filling = {"constants": constants, "options": options, "posts": posts}
    project.write("blog.json", json.dumps(filling | {"category": blog.category}))
    php = ["env", f"BLOG={project.folder / 'blog.json'}", "php"]
    project.run(*php, FILLER, root)
    command = [*php, "-d", "opcache.enable_cli=1", "-S", project.address, "-t", str(root)]
    with project.serving(*command):
        yield


def _left_out(folder: str, names: list[str]) -> list[str]:
    return ["wp-content", ".htaccess"] if folder.endswith("share/wordpress") else []
