from documents.models import Document
from tests.migrating import migrate


def test_a_chinese_document_that_was_recorded_as_english_gets_its_language_and_is_still_found(api, project):
    chinese, english = api.upload(project, "a.txt", "本季度的预算 budgets"), api.upload(project, "b.txt", "The rent.")
    Document.objects.update(index_language="english")
    migrate(("documents", "0010_table_names_and_corrections"))
    migrate()
    assert dict(Document.objects.values_list("pk", "index_language")) == {chinese: "chinese", english: "english"}
    for query in ("预算", "budget"):
        assert [hit["document_id"] for hit in api.search(project, query)["results"]] == [chinese]
