import pytest
from scrapy.settings import Settings

from newscrawler.extensions.config import database_place
from newscrawler.extensions.database import _transaction
from newscrawler.storage.connection import open_engine


def test_a_connection_that_is_lost_before_its_rollback_is_opened_again(mysql_server):
    kept = open_engine(database_place(Settings(mysql_server.new_database()))).connect()

    def own_id(connection):
        return connection.exec_driver_sql("SELECT connection_id()").scalar()

    def lose_it_and_fail(connection):
        mysql_server.execute(f"KILL {own_id(connection)}")
        raise LookupError

    first = _transaction(kept, own_id)
    with pytest.raises(LookupError):
        _transaction(kept, lose_it_and_fail)
    assert _transaction(kept, own_id) != first
    kept.close()
