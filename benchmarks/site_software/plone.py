"""Plone's Classic UI, with the posts as news items, on Zope's own server."""

import json
from collections.abc import Iterator
from contextlib import contextmanager

from benchmarks.site_software.project import PER_PAGE, Project

FILLER = """
import json
import transaction
from DateTime import DateTime
from plone import api
from plone.app.textfield import RichTextValue
from plone.distribution.api import site as sites
from zope.component.hooks import setSite
from AccessControl.SecurityManagement import newSecurityManager

blog = json.load(open("blog.json"))
newSecurityManager(None, app.acl_users.getUser("owner").__of__(app.acl_users))
answers = {"site_id": "site", "title": blog["name"], "setup_content": False}
answers |= {"default_language": blog["language"], "portal_timezone": blog["zone"]}
site = sites.create(app, "classic", answers)
setSite(site)
for name in ("allow_anon_views_about", "display_publication_date_in_byline"):
    api.portal.set_registry_record(f"plone.{name}", True)
query = {"i": "portal_type", "o": "plone.app.querystring.operation.selection.any"}
news = api.content.create(
    site, "Collection", "news", blog["category"], query=[query | {"v": ["News Item"]}],
    sort_on="effective", sort_reversed=True, item_count=blog["per_page"],
)
api.content.transition(news, "publish")
for number, it in enumerate(blog["posts"]):
    login = f"writer{number}"
    api.user.create(f"{login}@example.org", login, properties={"fullname": it["author"]})
    text = RichTextValue(it["html"], "text/html", "text/x-html-safe")
    post = api.content.create(site, "News Item", it["slug"], it["title"], text=text)
    post.setCreators([login])
    post.setSubject(it["tags"])
    post.setEffectiveDate(DateTime(it["time"]))
    api.content.transition(post, "publish")
    post.reindexObject()
transaction.commit()
"""


@contextmanager
def plone(project: Project) -> Iterator[str]:
    blog = project.blog
    project.run("mkwsgiinstance", "--dir", ".", "--user", "owner:benchmark")
    server = project.folder / "etc/zope.ini"
    host, port = project.address.split(":")
    server.write_text(server.read_text().replace("127.0.0.1", host).replace("8080", port))
    posts = [vars(post) | {"time": post.time.isoformat()} for post in blog.posts]
    filling = {"posts": posts, "per_page": PER_PAGE, "language": blog.word("en", "zh-cn")}
    project.write("blog.json", json.dumps(vars(blog) | filling))
    project.write("filler.py", FILLER)
    zone = blog.word(blog.zone, "Etc/GMT-8")  # Zope takes China's "CST" for Chicago's
    env = ("env", f"TZ={zone}", "zope_i18n_compile_mo_files=true")
    env += ("zope_i18n_allowed_languages=en,zh_CN",)
    project.run(*env, "zconsole", "run", "etc/zope.conf", "filler.py")
    with project.serving(*env, "runwsgi", "etc/zope.ini"):
        yield "/site/news"
