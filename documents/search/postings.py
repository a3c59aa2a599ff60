"""Which passages of a shelf hold a term, from FTS5 or from PostgreSQL's GIN index."""

from collections.abc import Sequence

from django.db import connection

# As a subquery per hit, this makes both planners start from the term and not from the shelf.
ON_SHELF = "(SELECT d.project_id FROM documents_document d WHERE d.id = p.document_id AND d.trashed_at IS NULL) = %s"
MATCHING = {
    "sqlite": "SELECT p.id FROM documents_passage_index i CROSS JOIN documents_passage p ON p.id = i.rowid "
    f"WHERE i.documents_passage_index MATCH %s AND {ON_SHELF} LIMIT %s",
    "postgresql": f"SELECT p.id FROM documents_passage p WHERE p.vector @@ %s::tsquery AND {ON_SHELF} LIMIT %s",
}
REBUILD = {
    "sqlite": "INSERT INTO documents_passage_index(documents_passage_index) VALUES ('rebuild')",
    "postgresql": "REINDEX INDEX CONCURRENTLY documents_passage_index",
}
AND = {"sqlite": " ", "postgresql": " & "}


def holding_all(terms: Sequence[str], project_id: str, limit: int) -> list[int]:
    with connection.cursor() as cursor:
        cursor.execute(MATCHING[connection.vendor], [AND[connection.vendor].join(terms), project_id, limit])
        return [row[0] for row in cursor.fetchall()]


def rebuild() -> None:
    """Make the database's index agree with the passages, whatever state it is in."""
    with connection.cursor() as cursor:
        cursor.execute(REBUILD[connection.vendor])
