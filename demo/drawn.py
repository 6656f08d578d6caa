"""A section that a script draws: each address gives an empty shell, and stories come as JSON."""

import json
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from demo.site import Files, Story

SEED = {"Night desk, drawn by a script": "/night/"}
SHELL = b"""<!doctype html><html lang="en"><title>The Makebelieve Bay Gazette</title>
<div id="app"></div><script src="/night/app.js"></script></html>"""
SCRIPT = b"""fetch("/night/stories.json").then(reply => reply.json()).then(stories => {
  const time = story => `<time datetime="${story.time}">${story.time.slice(0, 10)}</time>`;
  const row = story => `<li><h2><a href="${story.path}">${story.title}</a></h2>${time(story)}</li>`;
  const story = stories.find(each => each.path == location.pathname);
  app.innerHTML = story
    ? `<article><h1>${story.title}</h1><p class="byline">By ${story.desk}</p>${time(story)}
       <div>${story.html}</div></article>`
    : `<h1>Night desk</h1><ul>${stories.map(row).join("")}</ul>`;
});"""


def build(section: "list[Story]") -> "Files":
    rows = [
        {
            "path": s.path,
            "title": s.title,
            "desk": s.desk,
            "time": s.time.isoformat(),
            "html": s.html(),
        }
        for s in section
    ]
    paths = ["/night/", *(story.path for story in section)]
    return dict.fromkeys(paths, ("text/html; charset=utf-8", SHELL)) | {
        "/night/app.js": ("text/javascript", SCRIPT),
        "/night/stories.json": ("application/json", json.dumps(rows).encode()),
    }
