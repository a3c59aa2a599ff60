"""The full-text index over Passage.terms. SQLite drops the triggers if a later migration rebuilds that table."""

from typing import Any

from django.db import migrations

CREATE = {
    "sqlite": [
        "CREATE VIRTUAL TABLE documents_passage_index USING fts5("
        "terms, content='documents_passage', content_rowid='id', detail=none, columnsize=0, tokenize=ascii)",
        "CREATE TRIGGER documents_passage_added AFTER INSERT ON documents_passage BEGIN "
        "INSERT INTO documents_passage_index(rowid, terms) VALUES (new.id, new.terms); END",
        "CREATE TRIGGER documents_passage_removed AFTER DELETE ON documents_passage BEGIN "
        "INSERT INTO documents_passage_index(documents_passage_index, rowid, terms) "
        "VALUES ('delete', old.id, old.terms); END",
    ],
    "postgresql": [
        "ALTER TABLE documents_passage ADD COLUMN vector tsvector "
        "GENERATED ALWAYS AS (array_to_tsvector(string_to_array(terms, ' '))) STORED",
        # Every search would have to read through a pending list, other users' entries included.
        "CREATE INDEX documents_passage_index ON documents_passage USING gin (vector) WITH (fastupdate = off)",
    ],
}
DROP = {
    "sqlite": [
        "DROP TRIGGER documents_passage_added",
        "DROP TRIGGER documents_passage_removed",
        "DROP TABLE documents_passage_index",
    ],
    "postgresql": ["ALTER TABLE documents_passage DROP COLUMN vector"],
}


def run(statements: dict[str, list[str]]) -> Any:
    def operation(apps: Any, editor: Any) -> None:
        for statement in statements[editor.connection.vendor]:
            editor.execute(statement)

    return operation


class Migration(migrations.Migration):
    dependencies = [("documents", "0001_initial")]
    operations = [migrations.RunPython(run(CREATE), run(DROP))]
