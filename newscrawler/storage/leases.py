"""Nodes and their leases, in MySQL and by its clock. A lease lasts as long as its node's row."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, Double, bindparam, func, literal_column, or_, select

from newscrawler.storage.connection import batches, upsert
from newscrawler.storage.schema import leases, nodes

LEASE_SECONDS = 40

# Not UNIX_TIMESTAMP(NOW(6)), which goes back an hour each autumn in the server's zone.
_NOW = literal_column("(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(6)) / 1e6)", Double)
_IS_ALIVE = nodes.c.expires_at > _NOW


@dataclass(frozen=True)
class Peer:
    id: str
    job: str
    # When the first of the nodes that are running this job together began.
    started_at: float
    holding: int


def evict(connection: Connection, name: str) -> None:
    """Remove an earlier run of this node, which cannot be alive: it held the same file lock."""
    _remove(connection, list(connection.scalars(select(nodes.c.id).where(nodes.c.name == name))))
    if not connection.scalar(select(func.count()).select_from(nodes)):
        # A node may have joined since the count, so what is held stays.
        unheld = leases.c.node_id.is_(None)
        connection.execute(leases.delete().where(unheld, leases.c.free_at < _NOW))


def join(connection: Connection, node_id: str, name: str, job: str) -> None:
    now = connection.execute(select(_NOW)).scalar_one()
    row = {"id": node_id, "name": name, "job": job, "holding": 0, "started_at": now}
    upsert(connection, nodes, [row | {"expires_at": now + LEASE_SECONDS}], ["id"])


def renew(
    connection: Connection, node_id: str, job: str, holding: int, started_at: float
) -> list[Peer] | None:
    """All living nodes, or None if this one is no longer among them."""
    statement = nodes.update().where(nodes.c.id == node_id, _IS_ALIVE)
    earliest = func.least(nodes.c.started_at, started_at)
    changes = {"job": job, "holding": holding, "started_at": earliest}
    if not connection.execute(
        statement.values(expires_at=_NOW + LEASE_SECONDS, **changes)
    ).rowcount:
        return None
    columns = (nodes.c.id, nodes.c.job, nodes.c.started_at, nodes.c.holding, _IS_ALIVE)
    rows = connection.execute(select(*columns)).all()
    if expired := [row.id for row in rows if not row[-1]]:
        dead = select(nodes.c.id).where(nodes.c.id.in_(expired), ~_IS_ALIVE)
        _remove(connection, list(connection.scalars(dead.with_for_update(skip_locked=True))))
    return [Peer(*row[:-1]) for row in rows if row[-1]]


def leave(connection: Connection, node_id: str) -> None:
    _remove(connection, [node_id])


def _remove(connection: Connection, node_ids: Sequence[str]) -> None:
    if node_ids:
        connection.execute(nodes.delete().where(nodes.c.id.in_(node_ids)))
        held = leases.c.node_id.in_(node_ids)
        connection.execute(leases.update().where(held).values(node_id=None))


def survey(connection: Connection, plan: str, since: float) -> tuple[set[str], dict[str, bool]]:
    """A plan's leases that are held, and those that are done, with whether they were readable."""
    is_done = leases.c.done_at >= since
    query = select(leases.c.id, is_done, leases.c.readable).where(leases.c.plan == plan)
    rows = connection.execute(query.where(or_(leases.c.node_id.is_not(None), is_done))).all()
    return {row[0] for row in rows if not row[1]}, {row[0]: row[2] for row in rows if row[1]}


def claim(
    connection: Connection, node_id: str, plan: str, lease_ids: Sequence[str], since: float = 0
) -> dict[str, float]:
    """Take those that are free and not done `since`. Each comes with the pause that it is owed."""
    _create(connection, plan, lease_ids)
    # Locked, so that the node cannot be removed before it has its leases, and leave them orphaned.
    alive = select(nodes.c.id).where(nodes.c.id == node_id, _IS_ALIVE).with_for_update()
    if not connection.scalar(alive):
        return {}
    query = select(leases.c.id, leases.c.free_at - _NOW).with_for_update(skip_locked=True)
    # Its own too, since this runs again if the answer to a commit is lost.
    query = query.where(or_(leases.c.node_id.is_(None), leases.c.node_id == node_id))
    if since:
        query = query.where(leases.c.done_at < since)
    claimed: dict[str, float] = {}
    for batch in batches(lease_ids):
        rows = connection.execute(query.where(leases.c.id.in_(batch))).all()
        taken = leases.update().where(leases.c.id.in_([row[0] for row in rows]))
        connection.execute(taken.values(node_id=node_id, wanted=False))
        claimed |= {lease_id: max(0, pause) for lease_id, pause in rows}
    return claimed


def _create(connection: Connection, plan: str, lease_ids: Sequence[str]) -> None:
    for batch in batches(sorted(lease_ids)):
        known = set(connection.scalars(select(leases.c.id).where(leases.c.id.in_(batch))))
        rows = [{"id": lease_id, "plan": plan} for lease_id in batch if lease_id not in known]
        upsert(connection, leases, rows, ["id"])
        connection.commit()


_OWN = leases.update().where(
    leases.c.id == bindparam("lease"), leases.c.node_id == bindparam("node")
)


def release(connection: Connection, node_id: str, pauses: Mapping[str, float]) -> None:
    if rows := [{"lease": key, "node": node_id, "pause": pause} for key, pause in pauses.items()]:
        connection.execute(_OWN.values(node_id=None, free_at=_NOW + bindparam("pause")), rows)


def finish(connection: Connection, node_id: str, readable: Mapping[str, bool]) -> None:
    if rows := [{"lease": key, "node": node_id, "readable": ok} for key, ok in readable.items()]:
        connection.execute(_OWN.values(node_id=None, done_at=_NOW), rows)


def ask_for(connection: Connection, lease_ids: Sequence[str]) -> None:
    for batch in batches(sorted(lease_ids)):
        connection.execute(leases.update().where(leases.c.id.in_(batch)).values(wanted=True))


def asked_of(connection: Connection, node_id: str) -> set[str]:
    """The node's leases that another is waiting for."""
    query = select(leases.c.id).where(leases.c.node_id == node_id, leases.c.wanted == True)  # noqa: E712
    return set(connection.scalars(query))
