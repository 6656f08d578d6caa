"""Follow the seeds of this node's even share of the hosts."""

import asyncio
import logging
import random
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field
from itertools import islice

from newscrawler.core.seeds import Seed
from newscrawler.core.urls import host_of
from newscrawler.frontier.cluster.node import Node, digest, nap
from newscrawler.frontier.seed_lists import Follow
from newscrawler.storage import leases
from newscrawler.storage.leases import Peer

logger = logging.getLogger(__name__)

RENEWAL_SECONDS = 1.0
# Of work that would start again from its beginning on another node.
_MOVABLE_SECONDS = 20
# Taken or given back in one step, so that no step lasts anywhere near as long as a lease.
_HOSTS_A_STEP = 5000
_LONGEST_REST = 4.0


@dataclass(frozen=True)
class Work:
    # The spider and its arguments. Runs with other plans keep out of each other's shares.
    plan: str
    is_endless: bool
    resumes: bool


@dataclass
class _Following:
    seeds: list[Seed]
    task: asyncio.Task[bool]
    since: float = field(default_factory=time.monotonic)

    def end(self) -> None:
        if not self.task.cancelling():
            self.task.cancel()


def share_of(node_id: str, mates: Sequence[Peer], hosts: int) -> int:
    """What does not divide evenly stays with those who hold most, so that least has to move."""
    ranked = [mate.id for mate in sorted(mates, key=lambda mate: (-mate.holding, mate.id))]
    each, left_over = divmod(hosts, len(ranked))
    return each + (ranked.index(node_id) < left_over)


class Shares:
    def __init__(self, node: Node, work: Work, follow: Follow) -> None:
        self._node = node
        self._work = work
        self._follow = follow
        self._hosts: dict[str, list[Seed]] = {}
        self._job = ""
        self._following: dict[str, _Following] = {}
        self._wake = asyncio.Event()
        self._mates = 1
        node.on_lapse.append(self._let_go)

    async def follow_each(self, lists: AsyncIterator[Sequence[Seed]]) -> bool:
        """Ends once every host is done, on whichever node. True if any seed could be read."""
        self._adopt(await anext(lists))
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._adopt_edits(lists))
            while (readable := await self._step(tasks)) is None:
                # A step's cost grows with the hosts, so not every one that ends may bring one on.
                await asyncio.sleep(min(_LONGEST_REST, len(self._hosts) / _HOSTS_A_STEP))
                await nap(self._wake, RENEWAL_SECONDS)
            self._let_go()
        return readable

    async def _adopt_edits(self, lists: AsyncIterator[Sequence[Seed]]) -> None:
        async for seeds in lists:
            self._adopt(seeds)

    def _adopt(self, seeds: Sequence[Seed]) -> None:
        by_host = defaultdict(list)
        for seed in seeds:
            by_host[host_of(seed.url)].append(seed)
        # Shuffled, so that nodes seldom reach for the same hosts.
        groups = random.sample(list(by_host.values()), len(by_host))
        groups.sort(key=lambda group: -max(seed.priority for seed in group))
        plan = self._work.plan
        self._hosts = {digest(plan, sorted(seed.id for seed in g)): g for g in groups}
        self._job = digest(sorted(self._hosts))
        for lease_id, following in self._following.items():
            if self._hosts.get(lease_id) != following.seeds:
                following.end()
        self._wake.set()

    async def _step(self, tasks: asyncio.TaskGroup) -> bool | None:
        """None while there is work left."""
        node, work = self._node, self._work
        await self._report_ended()
        kept = [each for each in self._following.values() if not each.task.cancelling()]
        mates = await node.renew(self._job, len(kept))
        self._announce(len(mates))
        held: set[str] = set()
        done: dict[str, bool] = {}
        if not work.is_endless or len(kept) < share_of(node.id, mates, len(self._hosts)):
            held, done = await node.store.run(leases.survey, work.plan, node.started_at)
        unfinished = [lease_id for lease_id in self._hosts if lease_id not in done]
        if not unfinished:
            return any(done[lease_id] for lease_id in self._hosts)
        share = share_of(node.id, mates, len(unfinished))
        for following in kept[share:]:
            if work.resumes or time.monotonic() - following.since < _MOVABLE_SECONDS:
                following.end()
        if len(kept) < share:
            free = [each for each in unfinished if each not in held and each not in self._following]
            await self._take(free[: min(share - len(kept), _HOSTS_A_STEP)], tasks)
        return None

    async def _report_ended(self) -> None:
        done = ((key, each.task) for key, each in self._following.items() if each.task.done())
        if not (ended := dict(islice(done, _HOSTS_A_STEP))):
            return
        store, node_id = self._node.store, self._node.id
        finished = {key: task.result() for key, task in ended.items() if not task.cancelled()}
        await store.run(leases.finish, node_id, finished)
        await store.run(leases.release, node_id, dict.fromkeys(ended.keys() - finished.keys(), 0))
        for lease_id in ended:
            del self._following[lease_id]

    async def _take(self, lease_ids: list[str], tasks: asyncio.TaskGroup) -> None:
        if not lease_ids:
            return
        node, hosts = self._node, self._hosts
        claimed = await node.store.run(
            leases.claim, node.id, self._work.plan, lease_ids, node.started_at
        )
        for lease_id in filter(claimed.__contains__, lease_ids):
            task = tasks.create_task(self._follow_host(hosts[lease_id]))
            task.add_done_callback(lambda _: self._wake.set())
            following = self._following[lease_id] = _Following(hosts[lease_id], task)
            if not node.is_member or self._hosts.get(lease_id) != following.seeds:
                following.end()

    async def _follow_host(self, seeds: list[Seed]) -> bool:
        async with asyncio.TaskGroup() as tasks:
            readable = [tasks.create_task(self._follow(seed)) for seed in seeds]
        return any(task.result() for task in readable)

    def _let_go(self) -> None:
        for following in self._following.values():
            following.end()

    def _announce(self, mates: int) -> None:
        if mates != self._mates:
            self._mates = mates
            logger.warning("Nodes that share this job's %d hosts: %d.", len(self._hosts), mates)
