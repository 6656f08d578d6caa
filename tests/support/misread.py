"""A site with a new design that the automatic reading gets wrong."""

from .server import Reply
from .sites import Blog, paragraphs

RULE = """
[article]
title = ".k1"
published_at = ".k2::attr(data-x)"
body = ".k3"
remove = [".k4"]

[article.extra]
likes = { css = ".k5", type = "int" }
"""


class Redesigned(Blog):
    """A blog until `is_redesigned`. Then nothing on a story's page says what it is."""

    is_redesigned = False

    def article(self, story):
        if not self.is_redesigned:
            return super().article(story)
        advert = '<p class="k4">Our sponsor makes the finest garden sheds, and has for years.</p>'
        return Reply(
            f"""<html lang="en"><title>Example Courier</title><body><h1>Example Courier</h1>
            <div class="k3">{paragraphs(story.paragraphs)}{advert}</div>
            <i class="k2" data-x="{story.published_at.isoformat()}"></i>
            <footer><span class="k1">{story.title}</span>
            <b class="k5">1.2k</b></footer>""".encode()
        )


def assert_all_right(rows, site):
    found = {row["url"]: (row["title"], row["published_at"], row["body"]) for row in rows}
    assert found == {
        site.origin + s.path: (s.title, s.published_at.isoformat(), "\n".join(s.paragraphs))
        for s in site.stories
    }
