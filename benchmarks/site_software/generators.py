"""Static site generators, each with its stock settings. Each writes its site to `public`."""

import json
import os
import shutil
from pathlib import Path

from benchmarks.site_software.project import PER_PAGE, Project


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
        PLUGINS=[],
    )
    # These themes are packages, which their manuals have the settings import.
    imports = {
        "bulrush": "from bulrush import PATH as THEME, FILTERS as JINJA_FILTERS\n"
        "PLUGINS = ['webassets']\n",
        "engineering": "import pelican_engineering_theme as theme\n"
        "THEME = str(theme.get_theme_path())\n",
        "shiori": "import pelican_shiori as theme\nTHEME = theme.path()\n"
        "ASSET_CONFIG = theme.asset_config()\nPLUGINS = ['webassets']\n",
        "jwk": "from jwk_theme import THEME_PATH as THEME\n",
        "seafoam": "from pelican.plugins import seafoam\nTHEME = seafoam.get_path()\n"
        "BOOTSTRAP_THEME = 'seafoam'\nPLUGINS = None\n",
    }
    with (project.folder / "pelicanconf.py").open("a") as settings:
        settings.write(imports.get(project.theme, ""))
    for post in blog.posts:
        head = (
            f"Title: {post.title}\nDate: {post.time:%Y-%m-%d %H:%M}\nSlug: {post.slug}\n"
            f"Author: {post.author}\nCategory: {blog.category}\n"
        )
        tags = f"Tags: {', '.join(post.tags)}\n" if post.tags else ""
        project.write(f"content/{post.slug}.md", f"{head}{tags}\n{post.markdown}\n")
    path = f"PATH={os.environ['PATH']}:{project.node_modules / '.bin'}"  # for Sass
    project.run("env", path, "pelican", "content", "-s", "pelicanconf.py", "-o", "public")
    # These themes' home pages have only the newest posts, and no pager.
    return "/archives.html" if project.theme in ("themeless", "shiori") else "/"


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
    if project.theme != "minima":
        _copy_jekyll_theme(project, settings)
    for post in blog.posts:
        fields = {"layout": "post", "title": post.title, "author": post.author, "tags": post.tags}
        date = f"{post.time:%Y-%m-%d %H:%M:%S %z}"
        project.write_post(f"_posts/{date[:10]}-{post.slug}.md", post, date=date, **fields)
    project.run("jekyll", "build", "--destination", "public")
    return "/"


def _copy_jekyll_theme(project: Project, settings: dict[str, str]) -> None:
    """Only its templates, from a gem under `GEM_FOLDER` that may be built for another Ruby."""
    theme = next(Path(os.environ["GEM_FOLDER"]).rglob(f"gems/jekyll-*{project.theme}-*"))
    for part in ("_layouts", "_includes"):
        if (theme / part).is_dir():
            shutil.copytree(theme / part, project.folder / part)
    plugins = ["jekyll-seo-tag", "jekyll-feed"]
    project.write_json("_config.yml", lang=project.blog.language, plugins=plugins, **settings)
    (project.folder / "index.md").unlink()
    # A theme of GitHub Pages has no list, and Jekyll's manual gives this one.
    rows = (
        "<ul>{% for post in site.posts %}"
        '<li><a href="{{ post.url }}">{{ post.title }}</a></li>{% endfor %}</ul>'
    )
    has_list = (theme / "_layouts/home.html").exists()
    project.write(
        "index.html", "---\nlayout: " + ("home\n---\n" if has_list else f"default\n---\n{rows}")
    )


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
        THEME=project.theme,
    )
    for post in blog.posts:
        fields = {"title": post.title, "slug": post.slug, "author": post.author}
        fields |= {"tags": ", ".join(post.tags), "date": post.time.isoformat(" ")}
        head = "".join(f".. {key}: {value}\n" for key, value in fields.items())
        project.write(f"posts/{post.slug}.md", f"<!--\n{head}-->\n\n{post.markdown}\n")
    project.run("nikola", "build")
    return "/"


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


def blazeblogger(project: Project) -> str:
    blog = project.blog
    project.run("blaze-init")
    settings = {"blog.title": blog.name, "blog.posts": PER_PAGE, "feed.baseurl": project.origin}
    for name, value in settings.items():
        project.run("blaze-config", name, value)
    for post in blog.posts:
        project.write(post.slug, f"{post.html}\n")
        fields = {"title": post.title, "author": post.author, "date": post.time.date()}
        fields |= {"tags": ", ".join(post.tags), "url": post.slug}
        options = (f"--{name}={value}" for name, value in fields.items() if value)
        project.run("blaze-add", *options, post.slug)
    (project.folder / "public").mkdir()
    project.run("blaze-make", "--destdir=public")
    return "/"
