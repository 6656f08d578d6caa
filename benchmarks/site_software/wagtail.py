"""Wagtail with the blog Puput, on Django's own server and SQLite."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.site_software.project import PER_PAGE, Project

SETTINGS = """
from paper.settings import *
from puput import PUPUT_APPS
INSTALLED_APPS += PUPUT_APPS
"""
FILLER = """
import json
from datetime import datetime
from django.contrib.auth.models import User
from puput.models import BlogPage, Category, CategoryEntryPage, EntryPage
from wagtail.models import Page, Site

blog = json.load(open("blog.json"))
home = BlogPage(title=blog["name"], slug="blog", num_entries_page=blog["per_page"])
Page.get_first_root_node().add_child(instance=home)
host, port = blog["address"].split(":")
Site.objects.update(root_page=home, hostname=host, port=port)
category = Category.objects.create(name=blog["category"], slug="town")
for it in blog["posts"]:
    user, _ = User.objects.get_or_create(username=it["author"], first_name=it["author"])
    time = datetime.fromisoformat(it["time"])
    post = EntryPage(owner=user, title=it["title"], slug=it["slug"], body=it["html"], date=time)
    post.tags.add(*it["tags"])
    home.add_child(instance=post)
    CategoryEntryPage.objects.create(category=category, page=post)
"""


@contextmanager
def wagtail(project: Project) -> Iterator[str]:
    blog = project.blog
    # Its environment is its own, since Mezzanine needs other versions of the same packages.
    django = str(Path(shutil.which("wagtail") or "wagtail").with_name("django-admin"))
    project.run(django, "startproject", "paper", ".")
    project.write_python(
        "own.py",
        ALLOWED_HOSTS=["*"],
        ROOT_URLCONF="puput.urls",
        TIME_ZONE=blog.zone,
        LANGUAGE_CODE=blog.word("en", "zh-hans"),
        PUPUT_USERNAME_REGEX="[^/]+",
        WAGTAIL_SITE_NAME=blog.name,
        WAGTAILADMIN_BASE_URL=project.origin,
    )
    project.write("blog_settings.py", f"{SETTINGS}from own import *\n")
    posts = [vars(post) | {"time": post.time.isoformat()} for post in blog.posts]
    filling = {"posts": posts, "address": project.address, "per_page": PER_PAGE}
    project.write("blog.json", json.dumps(vars(blog) | filling))
    admin = ("env", "PYTHONPATH=.", "DJANGO_SETTINGS_MODULE=blog_settings", django)
    project.run(*admin, "migrate")
    project.run(*admin, "shell", "--command", FILLER)
    with project.serving(*admin, "runserver", "--noreload", project.address):
        yield "/"
