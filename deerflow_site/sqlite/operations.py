from datetime import UTC, datetime
from typing import Any

from django.db.backends.sqlite3 import operations


class DatabaseOperations(operations.DatabaseOperations):
    def convert_datetimefield_value(self, value: Any, expression: Any, connection: Any) -> Any:
        """Times are stored in UTC. Django's general way of saying so takes a sixth of the time of listing a shelf."""
        if isinstance(value, datetime) and value.tzinfo is None:
            return datetime.combine(value, value.time(), UTC)
        return super().convert_datetimefield_value(value, expression, connection)
