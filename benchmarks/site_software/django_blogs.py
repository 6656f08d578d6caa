"""Blogs on Django's own server and SQLite. Each needs an environment of its own."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.site_software.project import PER_PAGE, Project

OPENING = """
import json
from datetime import datetime
from django.contrib.auth.models import User

blog = json.load(open("blog.json"))
for it in blog["posts"]:
    it["time"] = datetime.fromisoformat(it["time"])
    login = "writer%d" % abs(hash(it["author"]))
    it["user"], _ = User.objects.get_or_create(username=login, first_name=it["author"])
"""
DJPRESS = """
from djpress.models import Category, Post, Tag

category = Category.objects.create(title=blog["category"], slug="town")
for it in blog["posts"]:
    post = Post.objects.create(
        title=it["title"], slug=it["slug"], content=it["html"], author=it["user"],
        published_at=it["time"], status="published",
    )
    post.categories.add(category)
    for name in it["tags"]:
        post.tags.add(Tag.objects.get_or_create(title=name, slug="t%d" % abs(hash(name)))[0])
"""
ZINNIA = """
from django.contrib.sites.models import Site
from zinnia.models import Category, Entry

Site.objects.update(domain=blog["address"], name=blog["name"])
category = Category.objects.create(title=blog["category"], slug="town")
for it in blog["posts"]:
    post = Entry.objects.create(
        title=it["title"], slug=it["slug"], content=it["html"], status=2,
        publication_date=it["time"], tags="".join(tag + "," for tag in it["tags"]),
    )
    post.sites.add(1)
    post.authors.add(it["user"].pk)
    post.categories.add(category)
"""
CODERED = """
from wagtail.models import Site
from website.models import ArticleIndexPage, ArticlePage

site = Site.objects.get()
site.hostname, site.port = blog["address"].split(":")
site.site_name = blog["name"]
site.save()
index = ArticleIndexPage(title=blog["category"], slug="blog", index_num_per_page=blog["per_page"])
index.index_order_by = "-first_published_at"
site.root_page.add_child(instance=index)
for it in blog["posts"]:
    post = ArticlePage(
        title=it["title"], slug=it["slug"], author=it["user"], date_display=it["time"].date(),
        body=json.dumps([{"type": "text", "value": it["html"]}]),
        first_published_at=it["time"], last_published_at=it["time"],
    )
    post.tags.add(*it["tags"])
    index.add_child(instance=post)
"""


@contextmanager
def djpress(project: Project) -> Iterator[str]:
    django = _start(project, "djpress", "path('', include('djpress.urls'))")
    options = {"SITE_TITLE": project.blog.name, "RECENT_PUBLISHED_POSTS_COUNT": PER_PAGE}
    settings = f"INSTALLED_APPS += ['djpress']\nDJPRESS_SETTINGS = {options}\n"
    with _serving(project, django, "paper.settings", settings, DJPRESS):
        yield "/"


@contextmanager
def zinnia(project: Project) -> Iterator[str]:
    routes = "path('', include('zinnia.urls')), path('comments/', include('django_comments.urls'))"
    django = _start(project, "zinnia", routes)
    apps = ["django.contrib.sites", "django_comments", "mptt", "tagging", "zinnia"]
    settings = f"INSTALLED_APPS += {apps}\nSITE_ID = 1\nZINNIA_PAGINATION = {PER_PAGE}\n"
    with _serving(project, django, "paper.settings", settings, ZINNIA):
        yield "/"


@contextmanager
def coderedcms(project: Project) -> Iterator[str]:
    project.run(Path(_admin("coderedcms")).with_name("coderedcms"), "start", "paper", ".")
    settings = f"WAGTAILADMIN_BASE_URL = {project.origin!r}\n"
    with _serving(project, _admin("coderedcms"), "paper.settings.dev", settings, CODERED):
        yield "/blog/"


def _admin(name: str) -> str:
    return str(Path(os.environ["DJANGO_FOLDER"], name, "bin/django-admin"))


def _start(project: Project, name: str, routes: str) -> str:
    project.run(django := _admin(name), "startproject", "paper", ".")
    with (project.folder / "paper/urls.py").open("a") as file:
        file.write(f"from django.urls import include\nurlpatterns += [{routes}]\n")
    return django


@contextmanager
def _serving(
    project: Project, django: str, stock: str, settings: str, filler: str
) -> Iterator[None]:
    blog = project.blog
    project.write_python(
        "own.py", ALLOWED_HOSTS=["*"], TIME_ZONE=blog.zone, LANGUAGE_CODE=blog.word("en", "zh-hans")
    )
    project.write("blog_settings.py", f"from {stock} import *\nfrom own import *\n{settings}")
    posts = [vars(post) | {"time": post.time.isoformat()} for post in blog.posts]
    filling = {"posts": posts, "address": project.address, "per_page": PER_PAGE}
    project.write("blog.json", json.dumps(vars(blog) | filling))
    admin = ("env", "PYTHONPATH=.", "DJANGO_SETTINGS_MODULE=blog_settings", django)
    project.run(*admin, "migrate")
    project.write("filler.py", OPENING + filler)
    project.run(*admin, "shell", "--command", "import filler")
    with project.serving(*admin, "runserver", "--noreload", project.address):
        yield
