"""One page, read: the story, and the evidence that it was chosen from."""

from dataclasses import dataclass, replace
from datetime import datetime, tzinfo
from functools import partial

from newscrawler.core.models import Article, DateHabits, KnownSheets, Link
from newscrawler.core.urls import url_id
from newscrawler.errors import NotAnArticle
from newscrawler.extraction.attachments import find_attachments
from newscrawler.extraction.body import STUB, Body, find_body
from newscrawler.extraction.body.blocks import Layout
from newscrawler.extraction.body.layout import lay_out
from newscrawler.extraction.body.rendering import render
from newscrawler.extraction.body.selected import read_body, remove, unwanted
from newscrawler.extraction.body.sheets import Sheets
from newscrawler.extraction.continuation import next_story_page
from newscrawler.extraction.emails import show_emails
from newscrawler.extraction.extras import read_extras
from newscrawler.extraction.front_image import front_images, image_candidates, selected_pictures
from newscrawler.extraction.limits import is_binary, parse_within_limits
from newscrawler.extraction.metadata import Evidence, Metadata, read_metadata
from newscrawler.extraction.metadata.applied_rule import AppliedRule
from newscrawler.extraction.metadata.candidates import Candidate, best
from newscrawler.extraction.page import Page
from newscrawler.extraction.paywalls import PAYWALL, without_offer
from newscrawler.extraction.refusals import continuation_refusal, read_claims, refusal
from newscrawler.rules import ArticleRule, Rule
from newscrawler.rules.selecting import Match


@dataclass(slots=True)
class Reading:
    page: Page
    facts: Metadata
    layout: Layout
    body: Body
    article: Article


def read_page(
    html: bytes | str,
    url: str,
    *,
    content_type: str | None = None,
    zone: tzinfo | None = None,
    now: datetime | None = None,
    hint: Link | None = None,
    habits: DateHabits | None = None,
    sheets: KnownSheets | None = None,
    rule: Rule | None = None,
    continued: bool = False,
    evidence: Evidence | None = None,
) -> Reading:
    """`evidence` is filled with each field's candidates, also those that need not be looked at."""
    if is_binary(html):
        raise NotAnArticle("not a web page")
    page = Page(parse_within_limits(html, url, content_type), url)
    show_emails(page.document)
    applied = AppliedRule(page, rule.article if rule else ArticleRule())
    facts = read_metadata(
        page, zone=zone, now=now, hint=hint, habits=habits, applied=applied, evidence=evidence
    )
    extra = read_extras(applied, facts.clock)
    pictures = applied.candidates("front_image", lambda found: selected_pictures(found, page))
    if continued:
        # Later pages often leave out all but the text.
        applied.missed.clear()

    claims = read_claims(page)
    # It takes all of a page to tell that it is a list.
    dated_story = claims.story or facts.is_dated
    story_only = dated_story and not claims.listed and not continued
    styles = Sheets(page, sheets)
    layout = lay_out(page.document, facts.headline, story_only=story_only, sheets=styles)
    body = find_body(page, layout, facts.title, facts.authors)
    bodies = [Candidate(body, body.origin, 1.0)]
    ruled: list[Candidate[Body]] = []
    onward: list[Candidate[str]] | None = None
    if applied.rule.body or applied.rule.remove:
        # Before the pager is removed from the text.
        onward = _next_pages(applied, layout, body, continued)
        ruled = _ruled_bodies(applied, body)
        if applied.rule.remove and not ruled:
            layout = lay_out(page.document, facts.headline, story_only=story_only, sheets=styles)
            body = find_body(page, layout, facts.title, facts.authors)
            bodies = [Candidate(body, f"{body.origin}, less what the rule removes", 1.0)]
        bodies = ruled + bodies
    is_cut = False
    files = find_attachments(page, layout, bodies[0].value)
    if len(bodies) > 1:
        body = bodies[0].value
    else:
        if continued:
            reason = continuation_refusal(page, claims, layout, body, facts)
        else:
            reason = refusal(page, claims, layout, body, facts, files, is_linked=bool(hint))
        if reason:
            raise NotAnArticle(reason, applied.missed)
        body, is_cut = without_offer(page, body, facts.title)
        if is_cut and not body.lines:
            raise NotAnArticle(PAYWALL, applied.missed)
        bodies = [replace(bodies[0], value=body)]
    if onward is None:
        onward = _next_pages(applied, layout, body, continued)

    if evidence is not None:
        images = list(image_candidates(page, body, hint, pictures))
        evidence.update(body=bodies, front_image=images, next=onward)
    article = Article(
        url=url,
        title=facts.title,
        published_at=facts.published_at,
        published_text=facts.published_text,
        updated_at=facts.updated_at,
        date_habits=facts.date_habits,
        unsettled=facts.unsettled,
        authors=facts.authors,
        possible_names=facts.possible_names,
        body=body.text,
        body_html=render(body, page),
        language=facts.language,
        source=facts.source,
        tags=facts.tags,
        possible_tags=facts.possible_tags,
        image_urls=front_images(page, body, hint, pictures),
        canonical_url=facts.canonical_url,
        next_page=best(onward),
        extra=extra,
        missed=applied.missed,
        partial=PAYWALL if is_cut else None,
        from_list=facts.from_list,
        attachments=files,
        has_ruled_body=bool(ruled),
        has_keywords=facts.has_keywords,
        sheet_urls=styles.urls_for(body.lines),
        hidden_by=styles.hidden_in(body.lines),
    )
    return Reading(page, facts, layout, body, article)


def _ruled_bodies(applied: AppliedRule, automatic: Body) -> list[Candidate[Body]]:
    page = applied.page
    removed = unwanted(page, applied.rule.remove)
    if not applied.rule.body:
        remove(removed)
    # Pictures alone make a body, but not in place of a whole story's text.
    read = partial(read_body, page=page, removed=removed, needs_text=automatic.size >= STUB)
    found = applied.candidates("body", read)
    texts = {line.text for line in automatic.lines}
    if found and any(line.text in texts for line in found[0].value.lines):
        # The story is where it was thought to be, and so is the picture that leads it.
        kept = [it for it in automatic.lead_pictures if it.element.closest("html") is not None]
        return [replace(found[0], value=replace(found[0].value, lead_pictures=kept))]
    return found


def _next_pages(
    applied: AppliedRule, layout: Layout, body: Body, continued: bool
) -> list[Candidate[str]]:
    page = applied.page
    url = next_story_page(page, layout, body, continued=continued)
    # Most stories have one page, so finding no link is a miss only where there seems to be one.
    ruled = applied.candidates("next", lambda found: other_page(found, page), optional=not url)
    return [*ruled, Candidate(url, "pager", 1.0)] if url else ruled


def other_page(matches: list[Match], page: Page) -> str | None:
    urls = (match.url(page.base_url) for match in matches)
    return next((url for url in urls if url and url_id(url) != url_id(page.url)), None)
