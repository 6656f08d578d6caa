"""States and reasons in the reader's language. The result is plain text, still to be escaped."""

from datetime import UTC, datetime

from newscrawler.monitor.health.verdicts import Verdict
from newscrawler.monitor.translations import catalogue, recorded

# `detail` is the failure's reason as it was recorded, in English.
REASONS = {
    "ok": "Its last visit went well.",
    "not_visited": "It has not been visited yet.",
    "hiccup": "The last visit failed ({detail}) and will be tried again.",
    "dns": "Its host name is not found in the DNS.",
    "robots": "Its robots.txt keeps the crawler out ({detail}).",
    "certificate": "There is no secure connection: {detail}.",
    "blocked": "The site turns the crawler away ({detail}).",
    "http": "The site answers with an error ({detail}).",
    "unreachable": "The visit failed ({detail}).",
    "unusable": "Its page cannot be used ({detail}).",
    "no_links": "No article links have ever been found on it.",
    "halted": "The last run was cut short ({detail}).",
    "nothing_collected": (
        "Its page can be read, but all {count} links tried gave nothing ({detail})."
    ),
    "stories_failing": (
        "Its list can be read, but {count} of the last {of} stories failed ({detail})."
    ),
    "stories_missing": (
        "{count} of the last {of} stories that it listed could not be had ({detail})."
    ),
    "stories_waiting": "{count} of its last {of} stories are waiting for another look ({detail}).",
    "some_waiting": "Stories that are waiting for another try: {count}.",
    "doubted": "Its page is waiting for another look ({detail}).",
    "gap_unread": "A page of its list could not be read, so stories may be missing: {url}",
    "gap_cut_off": "Its list seems to be cut off, so stories may be missing: {url}",
    "gap_overflow": (
        "Its feed or sitemap moved on by more than its length between visits, "
        "so stories may be missing: {url}"
    ),
    "gap_no_pager": (
        "Its list goes on past this page, and no next page was found, "
        "so stories may be missing: {url}"
    ),
    "links_gone": "Article links are no longer found on it.",
    "nothing_found": "Nothing is found on it any more.",
    "stories_refused": "{count} of its last {of} links were refused as not articles ({detail}).",
    "bodies_collapsed": (
        "{count} of its last {of} stories have no body, or a far shorter one than before."
    ),
    "titles_missing": "{count} of its last {of} stories have no title.",
    "same_title": "Its latest stories all carry the same title.",
    "times_missing": "{count} of its last {of} stories have no publication time.",
    "rule_missed": "Its site rule no longer matches: {keys}.",
    "quiet": "Nothing new for {silence}, though it seldom pauses for more than {usual}.",
    "watch_died": "Its visit is {late} overdue: the watch has died.",
    "watch_stopped": "Its visit is {late} overdue: the watch was stopped.",
    "watch_behind": "Its visit is {late} overdue, though a watch is running.",
    "removed": "It is no longer in the seed file.",
    "one_off": "It is in no seed file, and has not been visited lately.",
}
UNITS = {
    86400: ("{n} day", "{n} days"),
    3600: ("{n} hour", "{n} hours"),
    60: ("{n} minute", "{n} minutes"),
    1: ("{n} second", "{n} seconds"),
}
_DURATIONS = ("silence", "usual", "late")


def state_name(state: str, language: str = "en") -> str:
    return catalogue(language).pgettext("state", state)


def reason(verdict: Verdict, language: str = "en") -> str:
    values = dict(verdict.values)
    for name in values.keys() & _DURATIONS:
        values[name] = duration(values[name], language)
    if values.get("detail"):
        values["detail"] = recorded(values["detail"], language)
    if "keys" in values:
        values["keys"] = ", ".join(values["keys"])
    return catalogue(language).gettext(REASONS[verdict.code]).format_map(values)


def duration(seconds: float, language: str = "en") -> str:
    size = next((size for size in UNITS if seconds >= size), 1)
    count = int(max(seconds, 0) // size)
    return catalogue(language).ngettext(*UNITS[size], count).format(n=count)


def iso_time(at: float | None) -> str | None:
    return None if at is None else datetime.fromtimestamp(at, UTC).isoformat(timespec="seconds")
