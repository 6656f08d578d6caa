"""Static site generators that come with a blog of their own. Each writes its site to `public`."""

import json
import os
import shutil
from dataclasses import replace
from datetime import UTC
from pathlib import Path

from benchmarks.site_software.project import PER_PAGE, Project


def marmite(project: Project) -> str:
    blog = project.blog
    settings = {"name": blog.name, "url": project.origin, "language": blog.language}
    project.write_json("site/marmite.yaml", pagination=PER_PAGE, **settings)
    for post in blog.posts:
        fields = {"title": post.title, "slug": post.slug, "authors": [post.author]}
        date = f"{post.time.astimezone(UTC):%Y-%m-%d %H:%M:%S}"  # it knows no other zone
        project.write_post(
            f"site/content/{post.slug}.md", post, date=date, tags=post.tags, **fields
        )
    project.run("marmite", "site", "public")
    return "/"


def mynt(project: Project) -> str:
    blog = project.blog
    project.run("mynt", "init", "site")
    shutil.rmtree(project.folder / "site/_posts")
    settings = {"title": blog.name, "author": blog.posts[0].author, "domain": project.origin}
    settings |= {"archive_layout": "archive.html", "archives_url": "/archives/"}
    # A Chinese tag's slug is empty, so in the stock folder its page would replace the archive.
    project.write_json("site/mynt.yml", tag_layout="tag.html", tags_url="/archives/t/", **settings)
    for post in blog.posts:
        path = f"site/_posts/{post.time:%Y-%m-%d-%H-%M}-{post.slug}.md"
        post = replace(post, markdown=post.html)  # its Markdown loses subheadings
        project.write_post(path, post, layout="post.html", title=post.title, tags=post.tags)
    project.run("mynt", "generate", "site", "public")
    return "/archives/"


def wintersmith(project: Project) -> str:
    blog = project.blog
    sample = project.node_modules / "wintersmith/examples/blog"
    ignored = shutil.ignore_patterns("articles", "authors")
    shutil.copytree(sample, project.folder, dirs_exist_ok=True, ignore=ignored)
    project.link_packages(private=True)
    settings = json.loads((sample / "config.json").read_text())
    settings["locals"] = {"url": project.origin, "name": blog.name, "owner": blog.name}
    project.write_json("config.json", **settings)
    for number, post in enumerate(blog.posts):
        project.write_json(f"contents/authors/{number}.json", name=post.author, email="a@b.example")
        fields = {"title": post.title, "author": str(number), "template": "article.pug"}
        path = f"contents/articles/{post.slug}/index.md"
        project.write_post(path, post, date=post.time.date(), **fields)
    program = project.node_modules / ".bin/wintersmith"
    project.run(program, "build", "--output", "public")
    return "/"


def tinkerer(project: Project) -> str:
    blog = project.blog
    project.run("tinker", "--setup")
    settings = {"project": blog.name, "html_title": blog.name, "website": f"{project.origin}/"}
    settings |= {"html_theme": project.theme, "posts_per_page": PER_PAGE}
    with (project.folder / "conf.py").open("a") as file:
        file.writelines(f"\n{key} = {value!r}" for key, value in settings.items())
    names = [f"{post.time:%Y/%m/%d}/{post.slug}" for post in blog.posts]
    for name, post in zip(names, blog.posts, strict=True):
        html = post.html.replace("\n", "\n   ")
        facts = f".. author:: {post.author}\n.. categories:: {blog.category}\n"
        facts += f".. tags:: {', '.join(post.tags) or 'none'}\n"
        project.write(
            f"{name}.rst", f"{post.title}\n{'=' * 60}\n\n.. raw:: html\n\n   {html}\n\n{facts}"
        )
    project.write(
        "master.rst", "Sitemap\n=======\n\n.. toctree::\n\n   " + "\n   ".join(names[::-1])
    )
    # It needs the old Sphinx that is installed beside it.
    own = Path(shutil.which("tinker") or "tinker").resolve().parent
    project.run("env", f"PATH={own}:{os.environ['PATH']}", "tinker", "--build")
    (project.folder / "blog/html").rename(project.folder / "public")
    return "/"


def baku(project: Project) -> str:
    blog = project.blog
    project.run("baku", "--init")
    settings = {"title": blog.name, "author": blog.posts[0].author, "url": f"{project.origin}/"}
    settings |= {"description": blog.name, "style": "light.css"}
    project.write("blog.cfg", "".join(f"{key} = {value}\n" for key, value in settings.items()))
    for post in blog.posts:
        project.write(
            f"{post.time:%Y/%m/%d}/{post.slug}.md", f"# {post.title}\n\n{post.markdown}\n"
        )
    project.run("env", f"TZ={blog.zone}", "baku", "--build")
    (project.folder / "html").rename(project.folder / "public")
    return "/"


def blogmore(project: Project) -> str:
    blog = project.blog
    for post in blog.posts:
        fields = {"title": post.title, "author": post.author, "category": blog.category}
        date = f"{post.time:%Y-%m-%d %H:%M:%S%z}"
        project.write_post(f"posts/{post.slug}.md", post, date=date, tags=post.tags, **fields)
    options = ("--site-title", blog.name, "--site-url", project.origin, "--output", "public")
    project.run("blogmore", "build", "posts", *options)
    return "/"


def hakyll(project: Project) -> str:
    project.run("hakyll-init", "-f", ".")
    shutil.rmtree(project.folder / "posts")
    for post in project.blog.posts:
        path = f"posts/{post.time:%Y-%m-%d}-{post.slug}.markdown"
        project.write_post(path, post, title=post.title, author=post.author)
    project.run("ghc", "-dynamic", "site.hs")
    project.run("env", "LC_ALL=C.UTF-8", "./site", "build")
    (project.folder / "_site").rename(project.folder / "public")
    return "/"


def distill(project: Project) -> str:
    """The blog of R Markdown."""
    blog = project.blog
    site = {"name": "blog", "title": blog.name, "base_url": project.origin, "output_dir": "public"}
    site |= {"output": "distill::distill_article"}
    project.write_json(
        "_site.yml", navbar={"right": [{"text": "Home", "href": "index.html"}]}, **site
    )
    front = f"title: {blog.name}\nsite: distill::distill_website\nlisting: posts"
    project.write("index.Rmd", f"---\n{front}\n---\n")
    project.write("public/posts/posts.json", "[]")
    for post in blog.posts:
        fields = {"title": post.title, "author": [{"name": post.author}], "categories": post.tags}
        fields |= {"output": {"distill::distill_article": {"self_contained": False}}}
        path = f"_posts/{post.time:%Y-%m-%d}-{post.slug}/post.Rmd"
        project.write_post(path, post, date=post.time.date(), **fields)
    posts = 'for (it in Sys.glob("_posts/*/*.Rmd")) rmarkdown::render(it)'
    project.run("env", "LC_ALL=C.UTF-8", "Rscript", "-e", posts, "-e", "rmarkdown::render_site()")
    return "/"
