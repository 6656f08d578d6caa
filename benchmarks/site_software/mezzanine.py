"""Mezzanine, a Django CMS, on Django's own server and SQLite."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.site_software.project import PER_PAGE, Project

FILLER = """
import json
from django.contrib.auth.models import User
from mezzanine.blog.models import BlogCategory, BlogPost
from mezzanine.generic.models import AssignedKeyword, Keyword

blog = json.load(open("blog.json"))
category = BlogCategory.objects.create(title=blog["category"])
for it in blog["posts"]:
    user, _ = User.objects.get_or_create(username=str(hash(it["author"])), first_name=it["author"])
    post = BlogPost.objects.create(
        user=user, title=it["title"], slug=it["slug"], content=it["html"], publish_date=it["time"]
    )
    post.categories.add(category)
    for tag in it["tags"]:
        keyword, _ = Keyword.objects.get_or_create(title=tag)
        post.keywords.add(AssignedKeyword(keyword=keyword), bulk=False)
"""


@contextmanager
def mezzanine(project: Project) -> Iterator[str]:
    blog = project.blog
    project.run("mezzanine-project", "paper", ".")
    project.write_python(
        "paper/local_settings.py",
        DEBUG=False,  # else its robots.txt forbids everything
        SECRET_KEY="benchmark",
        NEVERCACHE_KEY="benchmark",
        ALLOWED_HOSTS=["*"],
        DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "blog.db"}},
        SITE_TITLE=blog.name,
        TIME_ZONE=blog.zone,
        USE_I18N=True,
        LANGUAGE_CODE=blog.word("en", "zh-hans"),
        LANGUAGES=[(blog.word("en", "zh-hans"), blog.language)],
        BLOG_POST_PER_PAGE=PER_PAGE,
    )
    posts = [vars(post) | {"time": post.time.isoformat()} for post in blog.posts]
    project.write("blog.json", json.dumps({"posts": posts, "category": blog.category}))
    admin = ("env", "PYTHONPATH=.", "DJANGO_SETTINGS_MODULE=paper.settings", "django-admin")
    project.run(*admin, "createdb", "--noinput", "--nodata")
    project.run(*admin, "shell", "--command", FILLER)
    with project.serving(*admin, "runserver", "--noreload", project.address):
        yield "/blog/"
