"""The programs and themes, and what each leaves out of its pages."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass

from benchmarks.site_software import django_blogs, generators, node_generators, small_generators
from benchmarks.site_software.ghost import ghost
from benchmarks.site_software.mezzanine import mezzanine
from benchmarks.site_software.plone import plone
from benchmarks.site_software.project import Generator, Project
from benchmarks.site_software.spip import spip
from benchmarks.site_software.wagtail import wagtail


@dataclass(frozen=True)
class Program:
    name: str
    theme: str
    # A program writes files, or is served as it runs. WordPress, with its database, has neither.
    generate: Generator | None = None
    serve: Callable[[Project], AbstractContextManager[str]] | None = None
    one_author: bool = False
    # False where the name is on the page, but not as the writer's.
    shows_author: bool = True
    shows_tags: bool = True
    # False where the pages say only "2 years, 6 months ago".
    shows_time: bool = True
    # Where the pages give a clock with no zone, the seed must name it.
    shows_zone: bool = True

    def __str__(self) -> str:
        return f"{self.name}-{self.theme}"


PROGRAMS = [
    Program("wordpress", "twentytwentyone"),
    Program("wordpress", "twentytwentytwo"),
    Program("wordpress", "twentytwentythree"),
    Program("hexo", "landscape", node_generators.hexo, one_author=True),
    Program("hexo", "next", node_generators.hexo, one_author=True),
    Program("hexo", "butterfly", node_generators.hexo, one_author=True),
    Program("hugo", "skeleton", generators.hugo),
    Program("pelican", "notmyidea", generators.pelican),
    Program("pelican", "simple", generators.pelican),
    Program("mkdocs", "material", generators.mkdocs),
    Program("sphinx", "pydata_sphinx_theme", generators.sphinx),
    Program("hexo", "fluid", node_generators.hexo, one_author=True),
    Program("jekyll", "minima", generators.jekyll, shows_tags=False),
    Program("nikola", "bootblog4", generators.nikola),
    Program("docusaurus", "classic", node_generators.docusaurus),
    Program("quarto", "cosmo", generators.quarto),
    Program("hexo", "icarus", node_generators.hexo, one_author=True),
    Program("hexo", "redefine", node_generators.hexo, one_author=True),
    Program("hexo", "stellar", node_generators.hexo, one_author=True),
    Program("hexo", "volantis", node_generators.hexo, one_author=True),
    Program("hexo", "keep", node_generators.hexo, one_author=True, shows_zone=False),
    Program("hexo", "yun", node_generators.hexo, one_author=True),
    Program("lektor", "quickstart", generators.lektor, shows_tags=False),
    Program("hexo", "anzhiyu", node_generators.hexo, one_author=True),
    Program("hexo", "solitude", node_generators.hexo, one_author=True),
    Program("hexo", "reimu", node_generators.hexo, one_author=True),
    Program("hexo", "kratos-rebirth", node_generators.hexo, one_author=True),
    Program("hexo", "async", node_generators.hexo, one_author=True),
    Program("mezzanine", "default", serve=mezzanine, shows_time=False),
    Program("blag", "default", generators.blag, one_author=True),
    Program("pelican", "reflex", generators.pelican),
    Program("pelican", "smallweb", generators.pelican),
    Program("ikiwiki", "default", generators.ikiwiki, shows_zone=False),
    Program("staticsite", "default", generators.staticsite),
    Program("hexo", "vivia", node_generators.hexo, one_author=True),
    Program("hexo", "a4", node_generators.hexo, one_author=True, shows_author=False),
    Program("hexo", "kira", node_generators.hexo, one_author=True, shows_author=False),
    Program("pelican", "bulrush", generators.pelican),
    Program("pelican", "themeless", generators.pelican, shows_tags=False),
    Program("vuepress", "hope", node_generators.vuepress),
    Program("astro", "starlight", node_generators.astro),
    Program("blazeblogger", "default", generators.blazeblogger),
    Program("wagtail", "puput", serve=wagtail),
    Program("ghost", "casper", serve=ghost, one_author=True),
    Program("hexo", "nexmoe", node_generators.hexo, one_author=True),
    Program("pelican", "seafoam", generators.pelican),
    Program("vuepress", "plume", node_generators.vuepress),
    Program("vitepress", "teek", node_generators.vitepress, one_author=True, shows_tags=False),
    Program("nextra", "blog", node_generators.nextra),
    Program("ghost", "source", serve=ghost, one_author=True),
    Program("jekyll", "swiss", generators.jekyll, shows_tags=False),
    Program("vuepress", "vdoing", node_generators.vuepress1),
    Program("marmite", "default", small_generators.marmite),
    Program("pelican", "engineering", generators.pelican),
    Program("pelican", "shiori", generators.pelican, shows_tags=False),
    Program("wintersmith", "blog", small_generators.wintersmith, shows_tags=False),
    Program("tinkerer", "flat", small_generators.tinkerer),
    Program("nikola", "base", generators.nikola),
    Program("vuepress", "reco", node_generators.vuepress1),
    Program("jekyll", "hacker", generators.jekyll),
    Program("hexo", "shokax", node_generators.hexo, one_author=True),
    Program("pelican", "jwk", generators.pelican),
    Program("mynt", "dark", small_generators.mynt, one_author=True),
    Program("gatsby", "minimal-blog", node_generators.gatsby, one_author=True, shows_author=False),
    Program("wordpress", "twentynineteen"),
    Program("wordpress", "twentytwentyfour"),
    Program("spip", "dist", serve=spip),
    Program("hugo", "doks", node_generators.doks),
    Program("djpress", "default", serve=django_blogs.djpress),
    Program("zinnia", "default", serve=django_blogs.zinnia),
    Program("wordpress", "twentytwenty"),
    Program("wordpress", "twentytwentyfive"),
    Program("plone", "classic", serve=plone),
    Program("coderedcms", "basic", serve=django_blogs.coderedcms, shows_tags=False),
    Program("distill", "default", small_generators.distill),
    Program("hakyll", "default", small_generators.hakyll, shows_tags=False),
    Program("baku", "light", small_generators.baku, one_author=True, shows_tags=False),
    Program("blogmore", "default", small_generators.blogmore),
    Program("valaxy", "yun", node_generators.valaxy, one_author=True, shows_zone=False),
]
