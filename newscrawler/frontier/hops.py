"""The redirects of one later look, which count among a story's five requests."""

from dataclasses import dataclass, field

from newscrawler.core.urls import url_id
from newscrawler.frontier.stand_ins import is_home
from newscrawler.storage.rechecks import MOST_LOOKS, Watch


@dataclass
class Hops:
    watch: Watch
    seed_url: str
    urls: list[str] = field(default_factory=list)

    def may_follow(self, url: str) -> bool:
        """The redirect middlewares ask this, before each one."""
        watch = self.watch
        has_room = watch.looks + 1 + len(self.urls) < MOST_LOOKS
        if has_room or watch.awaited_since or watch.is_audited or self._stands_in(url):
            self.urls.append(url)
            return True
        return False

    def _stands_in(self, url: str) -> bool:
        """For a story that was found gone. That request is for the site's page, not the story."""
        if not self.watch.missing_since or self._is_own(url):
            return False
        is_its_list = url_id(url) == url_id(self.seed_url)
        return is_home(url) or is_its_list or _place(url) in self.watch.gone_to

    def _is_own(self, url: str) -> bool:
        watch = self.watch
        return url_id(url) in (watch.article_id, watch.queued.url_id, url_id(watch.queued.link.url))

    def requests(self, is_found: bool) -> int:
        """Those of this look that were for the story, and not for a gate or a notice."""
        has_led_to_it = is_found and not self.bounces
        return 1 + (len(self.urls) if has_led_to_it else sum(map(self._is_own, self.urls)))

    @property
    def bounces(self) -> int:
        """How many led back to where the look began, as for a cookie."""
        return sum(url_id(url) == url_id(self.watch.queued.link.url) for url in self.urls)

    @property
    def places(self) -> list[str]:
        """Where the others led."""
        return [_place(url) for url in self.urls if not self._is_own(url)]


def _place(url: str) -> str:
    """Its query may differ every time."""
    return url_id(url.partition("?")[0])
