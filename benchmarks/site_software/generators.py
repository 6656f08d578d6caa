"""Static site generators, each with its stock settings. Each writes its site to `public`."""

import json
import os
import shutil
import socket
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from benchmarks.site_software.posts import Blog, Post
from tests.support.runner import wait_until

PER_PAGE = 5


@dataclass(frozen=True)
class Project:
    blog: Blog
    folder: Path
    origin: str
    theme: str
    node_modules: Path

    def write(self, name: str, text: str) -> None:
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")

    def write_json(self, name: str, **values: object) -> None:
        """JSON is YAML too."""
        self.write(name, json.dumps(values, ensure_ascii=False))

    def write_python(self, name: str, **values: object) -> None:
        self.write(name, "".join(f"{key} = {value!r}\n" for key, value in values.items()))

    def write_post(self, name: str, post: Post, heading: str = "", **fields: object) -> None:
        """With YAML front matter, in which a time is not quoted."""
        lines = (
            f"{key}: {value if key == 'date' else json.dumps(value, ensure_ascii=False)}\n"
            for key, value in fields.items()
        )
        self.write(name, f"---\n{''.join(lines)}---\n\n{heading}{post.markdown}\n")

    def run(self, *command: object, typed: str = "") -> None:
        words = list(map(str, command))
        done = subprocess.run(words, cwd=self.folder, input=typed, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{' '.join(words)} failed:\n{done.stdout}{done.stderr}")

    @property
    def address(self) -> str:
        return self.origin.removeprefix("http://")

    @contextmanager
    def serving(self, *command: str) -> Iterator[None]:
        quiet = subprocess.DEVNULL
        server = subprocess.Popen(command, cwd=self.folder, stdout=quiet, stderr=quiet)
        try:
            wait_until(lambda: _listens(*self.address.split(":")))
            yield
        finally:
            server.terminate()
            server.wait()


def _listens(host: str, port: str) -> bool:
    with suppress(ConnectionRefusedError), socket.create_connection((host, int(port))):
        return True
    return False


# Returns the path of the list of posts.
Generator = Callable[[Project], str]


def hexo(project: Project) -> str:
    blog = project.blog
    (project.folder / "node_modules").symlink_to(project.node_modules)
    packages = json.loads(Path(__file__).with_name("package.json").read_text())
    if project.theme == "icarus":
        # It comes with the theme, but Hexo loads only the plugins that the site names.
        packages["dependencies"]["hexo-renderer-inferno"] = "*"
    project.write_json("package.json", hexo={"version": "8.1.2"}, **packages)
    # These themes show a placeholder until they are told the blog's name and author.
    names = {"title": blog.name, "author": blog.posts[0].author}
    own_settings = {
        "redefine": {"info": names},
        "keep": {"base_info": names},
        "volantis": {"article": {"body": {"meta_library": {"author": {"name": names["author"]}}}}},
    }
    project.write_json(
        "_config.yml",
        title=blog.name,
        author=blog.posts[0].author,
        language=blog.word("en", "zh-CN"),
        timezone=blog.zone,
        url=project.origin,
        theme=project.theme,
        index_generator={"per_page": PER_PAGE},
        theme_config=own_settings.get(project.theme, {}),
    )
    if project.theme == "vivia":
        sample = project.node_modules / "hexo-theme-vivia/example_config.vivia.yml"
        project.write("_config.vivia.yml", sample.read_text("utf-8"))
    for post in blog.posts:
        fields = {"title": post.title, "tags": post.tags, "categories": [blog.category]}
        date = f"{post.time:%Y-%m-%d %H:%M:%S}"
        project.write_post(f"source/_posts/{post.slug}.md", post, date=date, **fields)
    path = f"PATH={project.node_modules / '.bin'}:{os.environ['PATH']}"
    # As on the author's own computer.
    project.run("env", f"TZ={blog.zone}", path, "hexo", "generate")
    return "/"


def hugo(project: Project) -> str:
    blog = project.blog
    project.run("hugo", "new", "theme", "skeleton")
    for sample in (project.folder / "themes/skeleton/content").rglob("*.*"):
        sample.unlink()
    settings = {"title": blog.name, "baseURL": project.origin, "theme": "skeleton"}
    project.write_json("hugo.json", defaultContentLanguage=blog.language, **settings)
    for post in blog.posts:
        fields = {"title": post.title, "tags": post.tags, "date": post.time.isoformat()}
        project.write_post(f"content/posts/{post.slug}.md", post, **fields)
    project.run("hugo")
    return "/posts/"


def pelican(project: Project) -> str:
    blog = project.blog
    project.write_python(
        "pelicanconf.py",
        SITENAME=blog.name,
        SITEURL=project.origin,
        TIMEZONE=blog.zone,
        DEFAULT_LANG=blog.language,
        DEFAULT_PAGINATION=PER_PAGE,
        THEME=project.theme,
        CC_LICENSE={},
    )
    for post in blog.posts:
        head = (
            f"Title: {post.title}\nDate: {post.time:%Y-%m-%d %H:%M}\nSlug: {post.slug}\n"
            f"Author: {post.author}\nCategory: {blog.category}\n"
        )
        tags = f"Tags: {', '.join(post.tags)}\n" if post.tags else ""
        project.write(f"content/{post.slug}.md", f"{head}{tags}\n{post.markdown}\n")
    project.run("pelican", "content", "-s", "pelicanconf.py", "-o", "public")
    return "/"


def mkdocs(project: Project) -> str:
    blog = project.blog
    project.write_json(
        "mkdocs.yml",
        site_name=blog.name,
        site_url=project.origin,
        site_dir="public",
        theme={"name": "material", "language": blog.language},
        plugins=[
            {"blog": {"pagination_per_page": PER_PAGE}},
            "tags",
        ],
        markdown_extensions=[{"toc": {"permalink": True}}],
    )
    project.write("docs/index.md", f"# {blog.name}\n")
    people = {
        post.author: {
            "name": post.author,
            "description": blog.word("Editor", "站长"),
            "avatar": "a",
        }
        for post in blog.posts
    }
    project.write_json("docs/blog/.authors.yml", authors=people)
    for post in blog.posts:
        fields = {"slug": post.slug, "authors": [post.author], "categories": [blog.category]}
        fields |= {"tags": post.tags, "date": post.time.date()}
        project.write_post(f"docs/blog/posts/{post.slug}.md", post, f"# {post.title}\n\n", **fields)
    project.run("mkdocs", "build")
    return "/blog/"


def sphinx(project: Project) -> str:
    blog = project.blog
    project.write_python(
        "conf.py",
        project=blog.name,
        html_title=blog.name,
        language=blog.word("en", "zh_CN"),
        extensions=["ablog", "myst_parser"],
        html_theme=project.theme,
        html_sidebars={
            "**": ["ablog/postcard.html", "ablog/recentposts.html", "ablog/tagcloud.html"]
        },
    )
    project.write("index.md", f"# {blog.name}\n")
    for post in blog.posts:
        fields = {"blogpost": True, "author": post.author, "category": blog.category}
        fields |= {"tags": ", ".join(post.tags), "date": f"{post.time:%b %d, %Y}"}
        project.write_post(f"posts/{post.slug}.md", post, f"# {post.title}\n\n", **fields)
    project.run("sphinx-build", ".", "public")
    return "/blog.html"


def jekyll(project: Project) -> str:
    blog = project.blog
    settings = {"title": blog.name, "url": project.origin, "timezone": blog.zone}
    project.write_json("_config.yml", theme=project.theme, lang=blog.language, **settings)
    project.write("index.md", "---\nlayout: home\n---\n")
    for post in blog.posts:
        fields = {"layout": "post", "title": post.title, "author": post.author, "tags": post.tags}
        date = f"{post.time:%Y-%m-%d %H:%M:%S %z}"
        project.write_post(f"_posts/{date[:10]}-{post.slug}.md", post, date=date, **fields)
    project.run("jekyll", "build", "--destination", "public")
    return "/"


def nikola(project: Project) -> str:
    blog = project.blog
    project.write_python(
        "conf.py",
        BLOG_TITLE=blog.name,
        BLOG_AUTHOR=blog.posts[0].author,
        SITE_URL=f"{project.origin}/",
        DEFAULT_LANG=blog.word("en", "zh_cn"),
        TIMEZONE=blog.zone,
        POSTS=[("posts/*.md", "posts", "post.tmpl")],
        COMPILERS={"markdown": [".md"]},
        INDEX_DISPLAY_POST_COUNT=PER_PAGE,
        OUTPUT_FOLDER="public",
    )
    for post in blog.posts:
        fields = {"title": post.title, "slug": post.slug, "author": post.author}
        fields |= {"tags": ", ".join(post.tags), "date": post.time.isoformat(" ")}
        head = "".join(f".. {key}: {value}\n" for key, value in fields.items())
        project.write(f"posts/{post.slug}.md", f"<!--\n{head}-->\n\n{post.markdown}\n")
    project.run("nikola", "build")
    return "/"


def docusaurus(project: Project) -> str:
    blog = project.blog
    locale = blog.word("en", "zh-Hans")
    (project.folder / "node_modules").symlink_to(project.node_modules)
    project.write_json("package.json", private=True)
    settings = {
        "title": blog.name,
        "url": project.origin,
        "baseUrl": "/",
        "onBrokenLinks": "ignore",
        "future": {"v4": True, "faster": True},
        "i18n": {"defaultLocale": locale, "locales": [locale]},
        "presets": [["classic", {"docs": False, "blog": {"postsPerPage": PER_PAGE}}]],
        "themeConfig": {"navbar": {"title": blog.name}},
    }
    project.write("docusaurus.config.js", f"export default {json.dumps(settings)}")
    for post in blog.posts:
        fields = {"title": post.title, "authors": [{"name": post.author}], "tags": post.tags}
        project.write_post(f"blog/{post.slug}.md", post, date=post.time.isoformat(), **fields)
    program = project.node_modules / ".bin/docusaurus"
    project.run(program, "build", "--out-dir", "public")
    return "/blog/"


def quarto(project: Project) -> str:
    """Set up as `quarto create project blog` does it."""
    blog = project.blog
    project.write_json(
        "_quarto.yml",
        project={"type": "website", "output-dir": "public"},
        website={"title": blog.name, "site-url": project.origin, "navbar": {"search": True}},
        format={"html": {"theme": project.theme}},
        lang=blog.language,
    )
    project.write_json("posts/_metadata.yml", **{"title-block-banner": True})
    listing = {"contents": "posts", "sort": "date desc", "categories": True}
    front = {"title": blog.name, "listing": listing, "page-layout": "full"}
    project.write("index.qmd", f"---\n{json.dumps(front)}\n---\n")
    for post in blog.posts:
        fields = {"title": post.title, "author": post.author, "categories": [blog.category]}
        fields |= {"keywords": post.tags} if post.tags else {}
        project.write_post(f"posts/{post.slug}/index.qmd", post, date=post.time.date(), **fields)
    project.run("quarto", "render")
    return "/"


def lektor(project: Project) -> str:
    blog = project.blog
    answers = f"{blog.posts[0].author}\ny\ny\n"
    project.run("lektor", "quickstart", "--name", blog.name, "--path", "site", typed=answers)
    shutil.rmtree(project.folder / "site/content/blog/first-post")
    for post in blog.posts:
        fields = {"title": post.title, "pub_date": post.time.date(), "author": post.author}
        head = "".join(f"{key}: {value}\n---\n" for key, value in fields.items())
        path = f"site/content/blog/{post.slug}/contents.lr"
        project.write(path, f"{head}body:\n\n{post.markdown}\n")
    project.run("lektor", "--project", "site", "build", "--output-path", project.folder / "public")
    return "/blog/"


def blag(project: Project) -> str:
    blog = project.blog
    answers = f"{project.origin}/\n{blog.name}\n{blog.name}\n{blog.posts[0].author}\n"
    project.run("blag", "quickstart", typed=answers)
    for sample in (project.folder / "content").glob("*.md"):
        sample.unlink()
    for post in blog.posts:
        tags = f"tags: {', '.join(post.tags)}\n" if post.tags else ""
        head = f"title: {post.title}\ndate: {post.time:%Y-%m-%d %H:%M}\n{tags}"
        project.write(f"content/{post.slug}.md", f"{head}\n{post.markdown}\n")
    project.run("env", f"TZ={blog.zone}", "blag", "build", "--output-dir", "public")
    return "/"


def ikiwiki(project: Project) -> str:
    """With the pages and plugins of its own set-up for a blog."""
    blog = project.blog
    shutil.copytree("/usr/share/ikiwiki/examples/blog", project.folder / "source")
    shutil.rmtree(project.folder / "source/posts")
    project.write("source/index.mdwn", '[[!inline pages="page(./posts/*)" show="0"]]')
    for post in blog.posts:
        tags = " ".join(tag.replace(" ", "_") for tag in post.tags)
        facts = {"title": post.title, "author": post.author, "date": post.time.isoformat()}
        head = "".join(f'[[!meta {key}="""{value}"""]]\n' for key, value in facts.items())
        text = f"{head}[[!tag {tags}]]\n\n{post.html}\n"
        project.write(f"source/posts/{post.slug}.mdwn", text)
    plugins = [f"--plugin={name}" for name in ("goodstuff", "calendar", "sidebar", "trail")]
    options = [f"--wikiname={blog.name}", f"--url={project.origin}", "--tagbase=tags", *plugins]
    project.run("env", f"TZ={blog.zone}", "LC_ALL=C.UTF-8", "ikiwiki", "source", "public", *options)
    return "/"


def staticsite(project: Project) -> str:
    blog = project.blog
    settings = {"SITE_NAME": blog.name, "SITE_URL": project.origin, "TIMEZONE": blog.zone}
    project.write_python("settings.py", CONTENT="content", OUTPUT="public", **settings)
    front = "template: blog.html\nsyndication: yes\npages: posts/*"
    project.write("content/index.md", f"---\n{front}\n---\n\n# {blog.name}\n")
    project.write("content/tags.taxonomy", "---\n")
    for post in blog.posts:
        fields = {"author": post.author, "tags": post.tags, "date": post.time.isoformat()}
        project.write_post(f"content/posts/{post.slug}.md", post, f"# {post.title}\n\n", **fields)
    project.run("ssite", "build", "settings.py")
    return "/archive/"
