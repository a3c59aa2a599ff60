"""Django's PostgreSQL backend, quick to recover from a restart of the database."""

from typing import Any

from django.db.backends.postgresql import base
from psycopg import OperationalError


class DatabaseWrapper(base.DatabaseWrapper):
    def get_new_connection(self, conn_params: dict[str, Any]) -> Any:
        connection = super().get_new_connection(conn_params)
        if pool := self.pool:
            try:
                pool.check_connection(connection)
            except OperationalError:
                # After a restart all pooled connections are dead. The pool would test each in turn, with backoff.
                pool.putconn(connection)
                pool.drain()
                return super().get_new_connection(conn_params)
        return connection
