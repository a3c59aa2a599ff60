from tests.servers import Installation

MIGRATE_AS_AN_EARLIER_RELEASE = """
from django.db import connection
from django.db.migrations.executor import MigrationExecutor, MigrationLoader
executor = MigrationExecutor(connection)
executor.loader = MigrationLoader(connection, replace_migrations=False)
executor.migrate([("documents", "0008_folders"), ("conversations", "0005_tables")])
"""
PRINT_SCHEMA = """
from django.db import connection
look = connection.introspection
with connection.cursor() as cursor:
    for table in look.table_names(cursor):
        for column in look.get_table_description(cursor, table):
            print(table, column.name, column.type_code, column.display_size, column.null_ok, column.default)
        for rule in look.get_constraints(cursor, table).values():
            print(table, sorted(rule.items()))
    cursor.execute({
        "sqlite": "SELECT sql FROM sqlite_master WHERE type != 'table'",
        "postgresql": "SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'",
    }[connection.vendor])
    print(*cursor.fetchall(), sep="\\n")
"""


def schema_of(site):
    site.manage("migrate")
    return sorted(site.manage("shell", "-c", PRINT_SCHEMA).stdout.splitlines())


def test_a_new_database_gets_the_schema_that_an_upgraded_one_has(tmp_path):
    new, upgraded = schema_of(Installation(tmp_path / "new")), Installation(tmp_path / "upgraded")
    upgraded.manage("shell", "-c", MIGRATE_AS_AN_EARLIER_RELEASE)
    assert new == schema_of(upgraded)
    assert any("documents_postingblock_keys" in line for line in new)
