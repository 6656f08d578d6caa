"""`scrapy explain URL_OR_FILE`: what the crawler makes of a page. Nothing is stored."""

import argparse
import json
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any

from scrapy.commands import ScrapyCommand

from newscrawler.commands.base import PlainCommand
from newscrawler.commands.querying import printing
from newscrawler.core.urls import absolute_url, clean_url, story_fragment
from newscrawler.errors import Failed, Fatal, printable
from newscrawler.extensions.config import database_place

if TYPE_CHECKING:
    from newscrawler.downloads.probe import Fetch
    from newscrawler.explaining.context import Context
    from newscrawler.workers.jobs import Fetched


class Command(PlainCommand, ScrapyCommand):
    default_settings = {"RETRY_TIMES": 1}  # noqa: RUF012

    def syntax(self) -> str:
        return "<URL or file> [options]"

    def short_desc(self) -> str:
        return "Show how a page is read, try a rule on it, or suggest one"

    def add_options(self, parser: argparse.ArgumentParser) -> None:
        super().add_options(parser)
        add = parser.add_argument
        add("--rule", metavar="FILE", type=Path, help="try this rule")
        add("--as", dest="kind", choices=("article", "list"), help="default: the page decides")
        add("--url", help="for a file: the address that it was saved from")
        form = parser.add_mutually_exclusive_group()
        form.add_argument("--json", action="store_true", help="for programs")
        form.add_argument("--suggest", action="store_true", help="print a rule to edit from")

    def perform(self, args: list[str], opts: argparse.Namespace) -> None:
        # Here and below, since Scrapy imports every command's module whichever command is run.
        from newscrawler.explaining.context import context_of
        from newscrawler.explaining.saved_pages import UNKNOWN_ADDRESS, address_of, read_saved
        from newscrawler.rules.parsing import read_rule
        from newscrawler.workers.jobs import Fetched

        assert self.settings
        if len(args) != 1 or not args[0] or args[0].startswith("-"):
            raise Fatal("Name one URL or saved page to explain.")
        trial, place = opts.rule and read_rule(opts.rule), database_place(self.settings)
        if args[0].lower().startswith(("http://", "https://")):
            if opts.url:
                raise Fatal("--url is for a file: a URL has its address already.")
            url = _checked(args[0])
            self._fetch(url, context_of(url, place, trial), opts)
            return
        body = read_saved(Path(args[0]))
        url = _checked(opts.url) if opts.url else address_of(body, trial)
        if opts.suggest and url == UNKNOWN_ADDRESS:
            raise Fatal("A rule needs the page's host: give its address with --url.")
        context = context_of(url, place, trial)
        _show([Fetched(body, url, None, context.zone, datetime.now(UTC))], context, opts)

    def _fetch(self, url: str, context: "Context", opts: argparse.Namespace) -> None:
        from newscrawler.core.identity import TO_THE_HOME_PAGE
        from newscrawler.downloads.probe import Probe
        from newscrawler.workers.jobs import is_home_page

        pages: list[Fetched] = []
        failures: list[tuple[str, Failed]] = []

        async def use(fetch: "Fetch") -> None:
            wanted: str | None = url
            while wanted and len(pages) < 2:
                try:
                    pages.append(await fetch(wanted, pages[0].url if pages else None))
                except Failed as failure:
                    failures.append((wanted, failure))
                    return
                found = _explain(pages, context, opts)
                if (
                    found["kind"] == "article"
                    and is_home_page(pages[0].url)
                    and not is_home_page(url)
                ):
                    failures.append((url, Failed(TO_THE_HOME_PAGE)))
                wanted = found.get("list_url")

        process = self.crawler_process
        assert process
        process.crawl(Probe, context=context, use=use)
        process.start()
        for failed_url, failure in failures:
            if opts.json:
                print(json.dumps({"url": failed_url, "not_fetched": failure.reason}))
            raise Fatal(printable(f"Cannot fetch {failed_url}: {failure.reason}."))
        if not pages:
            raise Fatal(f"{url} was not fetched.")
        _show(pages, context, opts)


def _checked(written: str) -> str:
    if not (url := absolute_url("", written)):
        raise Fatal("The URL must start with http:// or https:// and have a valid host name.")
    return clean_url(url) + story_fragment(written)


def _options(
    pages: list["Fetched"], context: "Context", opts: argparse.Namespace
) -> dict[str, Any]:
    """The last page is the one to read. Before it may come the section that loads it."""
    page = pages[-1]
    return {
        "content_type": page.content_type,
        "zone": page.zone,
        "now": page.at,
        "hint": context.hint,
        "habits": context.habits,
        "sheets": context.sheets,
        "rule": context.book.match(pages[0].url) or context.book.match(context.url),
        "kind": "list" if len(pages) > 1 else opts.kind,
    }


def _explain(
    pages: list["Fetched"], context: "Context", opts: argparse.Namespace
) -> dict[str, Any]:
    from newscrawler.explaining import explain

    return explain(pages[-1].body, pages[-1].url, **_options(pages, context, opts))


def _show(pages: list["Fetched"], context: "Context", opts: argparse.Namespace) -> None:
    from newscrawler.explaining import render, suggest

    with printing():
        if opts.suggest:
            print(
                suggest(pages[0].body, pages[0].url, **_options(pages[:1], context, opts)), end=""
            )
        elif opts.json:
            print(json.dumps(_explain(pages, context, opts), indent=2, ensure_ascii=False))
        else:
            print(render(_explain(pages, context, opts)), end="")
