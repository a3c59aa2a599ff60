from django.db import connection
from django.db.migrations.executor import MigrationExecutor


def migrate(*targets):
    """To the latest state, if none is named. It gives that state's models."""
    executor = MigrationExecutor(connection)
    return executor.migrate(targets or executor.loader.graph.leaf_nodes()).apps
