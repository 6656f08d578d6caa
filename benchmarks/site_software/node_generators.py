"""Static site generators that run on Node.js. Each writes its site to `public`."""

import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

from benchmarks.site_software.project import PER_PAGE, Project


def hexo(project: Project) -> str:
    blog = project.blog
    packages = json.loads(Path(__file__).with_name("package.json").read_text())
    # These come with the theme, but Hexo loads only the plugins that the site names.
    plugins = {
        "icarus": ["hexo-renderer-inferno"],
        "nexmoe": ["hexo-renderer-inferno"],
        "kira": ["hexo-kira-toc", "hexo-wordcount"],
        "shokax": ["hexo-renderer-aether", "shokax-uikit", "nyx-player"],
    }
    packages["dependencies"] |= dict.fromkeys(plugins.get(project.theme, []), "*")
    project.link_packages(hexo={"version": "8.1.2"}, **packages)
    # These themes show a placeholder until they are told the blog's name and author.
    names = {"title": blog.name, "author": blog.posts[0].author}
    own_settings = {
        "redefine": {"info": names},
        "keep": {"base_info": names},
        "shokax": {"image_server": f"{project.origin}/picture"},
        "kira": {"widgets": ["category", "tagcloud"], "cdn": {"gitalk": {}, "giscus": {}}}
        | {key: {} for key in ("background", "color", "menu", "favicon", "gitalk", "giscus")},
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
        syntax_highlighter=None if project.theme == "shokax" else "highlight.js",
        theme_config=own_settings.get(project.theme, {}),
    )
    samples = {
        "vivia": "example_config.vivia.yml",
        "nexmoe": "source/_config.yml",
    }
    if project.theme in samples:
        sample = project.node_modules / f"hexo-theme-{project.theme}" / samples[project.theme]
        project.write(f"_config.{project.theme}.yml", sample.read_text("utf-8"))
    if project.theme == "a4":
        for name in ("index", "list"):
            project.write(f"source/{name}/index.md", f"---\ntitle: {name}\nlayout: {name}\n---\n")
    for post in blog.posts:
        fields = {"title": post.title, "tags": post.tags, "categories": [blog.category]}
        date = f"{post.time:%Y-%m-%d %H:%M:%S}"
        project.write_post(f"source/_posts/{post.slug}.md", post, date=date, **fields)
    path = f"PATH={project.node_modules / '.bin'}:{os.environ['PATH']}"
    # As on the author's own computer.
    project.run("env", f"TZ={blog.zone}", path, "hexo", "generate")
    return "/list/" if project.theme == "a4" else "/"


def docusaurus(project: Project) -> str:
    blog = project.blog
    locale = blog.word("en", "zh-Hans")
    project.link_packages(private=True)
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


def vuepress(project: Project) -> str:
    blog, theme = project.blog, project.theme
    project.link_packages(type="module")
    options = {
        # Only a script can work their pagers.
        "hope": {"blog": {"articlePerPage": len(blog.posts)}, "plugins": {"blog": True}},
        "plume": {
            "collections": [{"type": "post", "dir": "posts", "title": blog.name}],
            "autoFrontmatter": False,
        },
    }[theme] | {"hostname": project.origin}
    site = {"lang": blog.word("en-US", "zh-CN"), "title": blog.name, "dest": "public"}
    project.write(
        "src/.vuepress/config.js",
        f"""import {{ viteBundler }} from "@vuepress/bundler-vite"
        import {{ {theme}Theme }} from "vuepress-theme-{theme}"
        export default {{
            ...{json.dumps(site)}, temp: ".temp", cache: ".cache",
            bundler: viteBundler(), theme: {theme}Theme({json.dumps(options)})
        }}""",
    )
    project.write("src/README.md", f"---\nhome: true\ntitle: {blog.name}\n---\n")
    for post in blog.posts:
        fields = {"title": post.title, "author": post.author, "tags": post.tags}
        fields |= {"category": [blog.category], "createTime": f"{post.time:%Y/%m/%d %H:%M:%S}"}
        project.write_post(f"src/posts/{post.slug}.md", post, date=post.time.isoformat(), **fields)
    project.run("env", f"TZ={blog.zone}", project.node_modules / ".bin/vuepress", "build", "src")
    return "/article/" if theme == "hope" else "/posts/"


def astro(project: Project) -> str:
    """Starlight with its blog."""
    blog = project.blog
    project.link_packages(type="module")
    locale = {"label": blog.language, "lang": blog.word("en", "zh-CN")}
    site = {"site": project.origin, "outDir": "public", "publicDir": "static", "cacheDir": ".cache"}
    options = {"title": blog.name, "locales": {"root": locale}, "pagefind": False}
    project.write(
        "astro.config.mjs",
        f"""import starlight from "@astrojs/starlight"
        import blog from "starlight-blog"
        const plugins = [blog({{postCount: {PER_PAGE}}})]
        export default {{
            ...{json.dumps(site)},
            vite: {{environments: {{prerender: {{resolve: {{noExternal: true}}}}}}}},
            integrations: [starlight({{...{json.dumps(options)}, plugins}})]
        }}""",
    )
    project.write(
        "src/content.config.ts",
        """import { defineCollection } from "astro:content"
        import { docsLoader } from "@astrojs/starlight/loaders"
        import { docsSchema } from "@astrojs/starlight/schema"
        import { blogSchema } from "starlight-blog/schema"
        const schema = docsSchema({extend: blogSchema})
        export const collections = {docs: defineCollection({loader: docsLoader(), schema})}""",
    )
    for post in blog.posts:
        fields = {"title": post.title, "authors": [{"name": post.author}], "tags": post.tags}
        path = f"src/content/docs/blog/{post.slug}.md"
        project.write_post(path, post, date=post.time.isoformat(), **fields)
    project.run(project.node_modules / ".bin/astro", "build")
    return "/blog/"


def vitepress(project: Project) -> str:
    """With the theme Teek."""
    blog = project.blog
    project.link_packages(type="module")
    site = {"title": blog.name, "lang": blog.word("en-US", "zh-CN"), "outDir": "../public"}
    options = {"page": {"pageSize": len(blog.posts)}, "author": {"name": blog.posts[0].author}}
    options["articleUpdate"] = {"enabled": False}  # it alone has clocks, and only three posts'
    project.write(
        "docs/.vitepress/config.js",
        f"""import {{ defineTeekConfig }} from "vitepress-theme-teek/config"
        const theme = defineTeekConfig({json.dumps(options)})
        export default {{...{json.dumps(site)}, extends: theme}}""",
    )
    project.write(
        "docs/.vitepress/theme/index.js",
        """import Teek from "vitepress-theme-teek"
        import "vitepress-theme-teek/index.css"
        export default {extends: Teek}""",
    )
    project.write("docs/index.md", "---\nlayout: home\n---\n")
    for post in blog.posts:
        fields = {"title": post.title, "tags": post.tags, "categories": [blog.category]}
        date, heading = f"{post.time:%Y-%m-%d %H:%M:%S}", f"# {post.title}\n\n"
        project.write_post(f"docs/posts/{post.slug}.md", post, heading, date=date, **fields)
    project.run("env", f"TZ={blog.zone}", project.node_modules / ".bin/vitepress", "build", "docs")
    return "/"


def nextra(project: Project) -> str:
    """Its blog theme on Next.js, with the layout and the list that its manual gives."""
    blog = project.blog
    project.link_packages(type="module")
    options = {"output": "export", "trailingSlash": True}
    project.write(
        "next.config.js",
        f'import nextra from "nextra"\nexport default nextra({{}})({json.dumps(options)})',
    )
    project.write("mdx-components.js", 'export { useMDXComponents } from "nextra-theme-blog"')
    project.write(
        "app/layout.jsx",
        f"""import {{ Footer, Layout }} from "nextra-theme-blog"
        import "nextra-theme-blog/style.css"
        export default ({{children}}) => <html lang="{blog.language}"><body><Layout>
            {{children}}<Footer>© {blog.name}</Footer></Layout></body></html>""",
    )
    project.write(
        "app/posts/page.jsx",
        f"""import {{ PostCard }} from "nextra-theme-blog"
        import {{ getPageMap }} from "nextra/page-map"
        export default async function Posts() {{
            const posts = (await getPageMap("/posts")).filter(it => it.frontMatter?.date)
            return <div><h1>{blog.name}</h1>{{posts.map(it => <PostCard post={{it}} />)}}</div>
        }}""",
    )
    for post in blog.posts:
        fields = {"title": post.title, "author": post.author, "tags": post.tags}
        date = f"{post.time:%Y/%m/%d}"
        project.write_post(f"app/posts/{post.slug}/page.mdx", post, date=date, **fields)
    project.run(project.node_modules / ".bin/next", "build")
    (project.folder / "out").rename(project.folder / "public")
    return "/posts/"


def _with_own_packages(project: Project, name: str) -> Project:
    """For a program that needs other versions than the rest."""
    return replace(project, node_modules=project.node_modules / f".{name}/node_modules")


def vuepress1(project: Project) -> str:
    blog, project = project.blog, _with_own_packages(project, "vuepress1")
    project.link_packages(private=True)
    settings = {"title": blog.name, "theme": project.theme, "dest": "public", "cache": False}
    settings |= {"locales": {"/": {"lang": blog.word("en-US", "zh-CN")}}, "temp": ".temp"}
    settings |= {"themeConfig": {"type": "blog", "sidebar": False}}
    project.write("docs/.vuepress/config.js", f"module.exports = {json.dumps(settings)}")
    # Only a script can work their pagers, so the list is one that the writer keeps.
    rows = "".join(f"- [{post.title}](/posts/{post.slug}.html)\n" for post in blog.posts[::-1])
    project.write("docs/list.md", f"---\narticle: false\n---\n\n{rows}")
    project.write("docs/README.md", "---\nhome: true\n---\n")
    for post in blog.posts:
        fields = {"title": post.title, "author": post.author, "tags": post.tags}
        fields |= {"categories": [blog.category], "permalink": f"/posts/{post.slug}.html"}
        date = f"{post.time:%Y-%m-%d %H:%M:%S}"
        project.write_post(f"docs/posts/{post.slug}.md", post, date=date, **fields)
    program = project.node_modules / ".bin/vuepress"
    project.run("env", "TZ=UTC", "NODE_OPTIONS=--openssl-legacy-provider", program, "build", "docs")
    return "/list.html"


def gatsby(project: Project) -> str:
    blog, project = project.blog, _with_own_packages(project, "gatsby")
    theme = "@lekoarts/gatsby-theme-minimal-blog"
    # It writes among its packages.
    project.run("cp", "-a", project.node_modules, ".")
    project.write_json("package.json", private=True, dependencies={"gatsby": "*", theme: "*"})
    site = {"siteTitle": blog.name, "siteTitleAlt": blog.name, "siteUrl": project.origin}
    site |= {"siteLanguage": blog.language, "author": blog.posts[0].author}
    settings = {"siteMetadata": site, "plugins": [theme]}
    project.write("gatsby-config.js", f"module.exports = {json.dumps(settings)}")
    for folder in ("content/pages", "src/@lekoarts"):
        (project.folder / folder).mkdir(parents=True)
    for post in blog.posts:
        fields = {"title": post.title, "slug": f"/{post.slug}", "tags": post.tags}
        project.write_post(f"content/posts/{post.slug}.mdx", post, date=post.time.date(), **fields)
    project.run("env", "GATSBY_CPU_COUNT=1", "node_modules/.bin/gatsby", "build")
    return "/blog/"


def doks(project: Project) -> str:
    """A theme for Hugo, without its styles and scripts."""
    blog, project = project.blog, _with_own_packages(project, "doks")
    project.link_packages(private=True)
    parts = ("doks-core", "core", "seo", "images", "inline-svg")
    mounts = [{"source": name, "target": name} for name in ("content", "layouts")] + [
        {"source": str(folder), "target": folder.name}
        for part in parts
        for name in ("layouts", "assets", "data", "i18n")
        if (folder := project.node_modules / "@thulite" / part / name).is_dir()
    ]
    mounts += [
        {
            "source": str(project.node_modules / "@tabler/icons/icons"),
            "target": "assets/svgs/tabler-icons",
        }
    ]
    for name in (
        "head/stylesheet",
        "head/script-header",
        "head/script-header-priority",
        "footer/script-footer",
        "seo/favicons",
    ):
        project.write(f"layouts/_partials/{name}.html", "")
    project.write_json(
        "hugo.json",
        title=blog.name,
        baseURL=project.origin,
        languageCode=blog.language,
        taxonomies={"contributor": "contributors", "category": "categories", "tag": "tags"},
        pagination={"pagerSize": PER_PAGE},
        module={"mounts": mounts},
        params={"title": blog.name, "doks": {"relatedPosts": True}},
    )
    for post in blog.posts:
        fields = {"title": post.title, "contributors": [post.author], "tags": post.tags}
        fields |= {"categories": [blog.category], "date": post.time.isoformat()}
        project.write_post(f"content/blog/{post.slug}.md", post, **fields)
    project.run("hugo")
    return "/blog/"


def valaxy(project: Project) -> str:
    blog, project = project.blog, _with_own_packages(project, "valaxy")
    # It writes among its packages.
    project.run("cp", "-a", project.node_modules, ".")
    project.write_json("package.json", private=True, type="module")
    site = {"title": blog.name, "url": f"{project.origin}/", "lang": blog.word("en", "zh-CN")}
    site |= {"author": {"name": blog.posts[0].author}, "timezone": blog.zone}
    site["pageSize"] = len(blog.posts)  # only a script can work its pager
    settings = {"theme": project.theme, "siteConfig": site}
    settings |= {"vite": {"ssgOptions": {"dirStyle": "nested"}}}
    project.write("valaxy.config.ts", f"export default {json.dumps(settings)}")
    for post in blog.posts:
        fields = {"title": post.title, "tags": post.tags, "categories": [blog.category]}
        project.write_post(
            f"pages/posts/{post.slug}.md", post, date=post.time.isoformat(), **fields
        )
    project.run("env", f"TZ={blog.zone}", "node_modules/.bin/valaxy", "build", "--ssg")
    shutil.rmtree(project.folder / "public")
    (project.folder / "dist").rename(project.folder / "public")
    return "/"
