"""A `body` and a `remove` that give the text that an article has today."""

from collections.abc import Iterator
from itertools import islice

from turbohtml import Element, Node, Text

from newscrawler.explaining.naming import names_of, selectors_for, tag_of
from newscrawler.extraction.articles import Reading
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.body.layout import lay_out_parts
from newscrawler.rules import Selector
from newscrawler.rules.selecting import outermost

# More than this is no longer a rule to edit from.
_MOST_REMOVED = 8
_MOST_PARTS = 3
_MOST_LINES = 5_000
_BLOCKS = "p h2 h3 h4 ul ol blockquote table pre".split()

Choice = tuple[Selector, tuple[Selector, ...]]


def body_selectors(reading: Reading) -> Iterator[Choice]:
    """Likely ones, each still to be tried. The first is the story's box, less what has a name."""
    body, document = reading.body, reading.page.document
    if not body.place or not body.lines or len(reading.layout.lines) > _MOST_LINES:
        return
    root = body.place.root
    held = list(dict.fromkeys(line.box.element for line in body.lines))
    keep: set[Node] = {node for element in held for node in (element, *element.ancestors)}
    queued_links = [line.box.element for line in body.lines if not root.holds(line.index)]
    inner = [element for element in held if element not in queued_links]
    lead_queries = [_exact(it, document, keep) for it in outermost(queued_links)]
    if not inner:
        return
    starts = list(dict.fromkeys(filter(None, lead_queries)))
    texts = {(line.box.element, line.text) for line in body.lines}
    for queries in _containers(root.element, inner, document, keep):
        query = ", ".join([*starts, *queries])
        layout = lay_out_parts(outermost(document.select(query)))
        removed = _removals(layout, texts, keep, document)
        yield Selector(query), tuple(map(Selector, removed[:_MOST_REMOVED]))


def _containers(
    root: Element, held: list[Element], document: Node, keep: set[Node]
) -> Iterator[list[str]]:
    """The box around the text; else the several boxes that hold it; else just its paragraphs."""
    shared = set.intersection(*({it, *it.ancestors} for it in held))
    around = [it for it in (held[0], *held[0].ancestors) if isinstance(it, Element)]
    boxes = [it for it in around if it in shared and it.tag not in ("p", "body", "html")][:3]
    queries = dict.fromkeys(filter(None, (_exact(it, document, keep) for it in [*boxes, root])))
    yield from ([query] for query in queries)

    blocks = [_block_of(it, root) for it in held]
    parents = outermost(it.parent for it in blocks if isinstance(it.parent, Element))[:50]
    parts = dict.fromkeys(_exact(parent, document, keep) for parent in parents)
    if all(parts) and len(parts) <= _MOST_PARTS:
        yield list(filter(None, parts))
        if tags := _any_of(blocks):
            yield [f"{part} > {tags}" for part in parts]
    if tags := _any_of(blocks):
        yield from ([f"{query} {tags}"] for query in islice(queries, 1))


def _block_of(element: Element, root: Element) -> Element:
    """The list, quote or table that an element is in, else the element."""
    outer = element.closest("ul, ol, blockquote, table")
    return outer if outer is not None and root in outer.ancestors else element


def _any_of(blocks: list[Element]) -> str | None:
    """Other stories have subheadings and quotes, even if this one has none."""
    used = {tag_of(block) for block in blocks}
    tags = [tag for tag in _BLOCKS if tag in used or tag in ("p", "h2", "h3", "blockquote")]
    return f":is({', '.join(tags)})" if used <= set(tags) else None


def _exact(element: Element, document: Node, keep: set[Node]) -> str | None:
    """A selector for the element that matches nothing around it, and nothing but the story."""
    around = set(element.ancestors)
    for query in selectors_for(element):
        if all(it in keep and it not in around for it in document.select(query)):
            return query
    return None


def _removals(
    layout: Layout, texts: set[tuple[Element, str]], keep: set[Node], document: Node
) -> list[str]:
    """Selectors for the lines that are too many, as far as they have names."""
    kept = {element for element, _ in texts}
    queries: list[str] = []
    gone: set[Node] = set()
    for line in layout.lines:
        element = line.box.element
        lineage = [element, *element.ancestors]
        if (element, line.text) in texts or element.closest("noscript") is not None:
            continue
        if not gone.isdisjoint(lineage) or len(queries) > _MOST_REMOVED:
            continue
        boxes = [it for it in lineage[::-1] if isinstance(it, Element) and it not in keep]
        # The largest box, but a picture stays when only its caption has to go.
        boxes.sort(key=lambda box: box.select_one("img") is not None)
        inline = [it for it in element if isinstance(it, Element) and it not in keep]
        for query in (q for box in [*boxes, *inline[:3]] for q in _names(box)):
            matches = document.select(query)
            if not any(it in keep or _is_in_text(it, kept) for it in matches):
                queries.append(query)
                gone.update(matches)
                break
    return list(dict.fromkeys(queries))


def _names(box: Element) -> list[str]:
    parent = box.parent
    outer = names_of(parent)[:1] if isinstance(parent, Element) else []
    # On another page, a nameless paragraph or list is the story's own.
    return names_of(box) or [f"{it} > {box.tag}" for it in outer if box.tag in ("div", "section")]


def _is_in_text(element: Element, kept: set[Element]) -> bool:
    """Whether it is a part of a kept paragraph, such as a link."""
    paragraph = element.closest("p, li, h2, h3, h4, td")
    has_text = any(type(node) is Text and node.data.strip() for node in element.descendants)
    return has_text and paragraph in kept
