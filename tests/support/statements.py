"""Compile each SQL statement once for a process, and not once for each command's engine."""

from sqlalchemy import Engine, event
from sqlalchemy.schema import CreateIndex, CreateTable
from sqlalchemy.util import LRUCache

_compiled = LRUCache(5000)


class _Shared:
    """A view of the cache in which dialects that are set up alike count as one."""

    def __init__(self, dialect):
        self._kind = (
            type(dialect),
            dialect.server_version_info,
            repr(dialect._json_serializer),
            dialect.use_insertmanyvalues_wo_returning,
            dialect.insertmanyvalues_page_size,
        )

    def get(self, key):
        return _compiled.get((self._kind, key[1:]))

    def __setitem__(self, key, statement):
        _compiled[self._kind, key[1:]] = statement


def _compile_once(creation):
    compile_anew = creation.compile

    def compiled(self, *bind, dialect=None, **options):
        if not dialect:
            return compile_anew(self, *bind, **options)
        shared, key = _Shared(dialect), (dialect, creation, self.element, self.if_not_exists)
        if (statement := shared.get(key)) is None:
            statement = shared[key] = compile_anew(self, dialect=dialect, **options)
        return statement

    creation.compile = compiled


def install():
    _compile_once(CreateTable)
    _compile_once(CreateIndex)

    @event.listens_for(Engine, "engine_connect")
    def share(connection):
        connection.execution_options(compiled_cache=_Shared(connection.dialect))
