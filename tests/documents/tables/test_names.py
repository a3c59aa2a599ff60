"""A table's name keeps meaning its file."""

import pytest
from django.core.management import call_command

from conversations.models import ThreadFile
from documents.models import Document
from tests.background import run_tasks
from tests.client import ok
from tests.conversations.talking import use_tool
from tests.documents.tables.asking import imported, owners, rows, tables
from tests.migrating import migrate
from trash.restore import swap_back


def sales(city, amount=1):
    return f"City,Amount\n{city},{amount}\n"


def cities(api, project):
    return {name: table["sample"][0][0] for name, table in tables(api, project).items()}


def city_in_chat(api, model, chat, table):
    return use_tool(api, model, chat, "query_tables", sql=f"SELECT city FROM {table}")["rows"][0][0]


@pytest.fixture
def paris_and_berlin(api, project):
    documents = [api.put_at(project, f"{city}/sales.csv", sales(city)) for city in ("paris", "berlin")]
    assert cities(api, project) == {"sales": "paris", "sales_2": "berlin"}
    return documents


def test_syncing_changed_files_keeps_their_names(api, owner, project, tmp_path):
    def sync(amount, *folders):
        for city in folders:
            (tmp_path / "work" / city).mkdir(parents=True, exist_ok=True)
            (tmp_path / "work" / city / "sales.csv").write_text(sales(city, amount))
        call_command("shelf_sync", owner.get_username(), project, str(tmp_path / "work"))
        return cities(api, project)

    sync(1, "paris")
    assert sync(1, "berlin") == sync(2, "paris", "berlin") == {"sales": "paris", "sales_2": "berlin"}
    assert rows(api, project, "FROM sales") == [["paris", 2]]


def test_a_replacement_takes_the_name_and_so_does_the_version_that_is_swapped_back(
    api, owner, project, paris_and_berlin
):
    paris, berlin = paris_and_berlin
    ok(api.change(project, berlin, name="umsatz.csv"))
    newer = api.put_at(project, "berlin/umsatz.csv", sales("berlin", 2), replace="true")
    assert owners(api, project) == {"sales": paris, "sales_2": newer}
    swap_back(owner, berlin)
    assert owners(api, project) == {"sales": paris, "sales_2": berlin}


def test_a_name_waits_for_its_document_in_the_trash(api, project, paris_and_berlin):
    api.trash(project, paris_and_berlin[0])
    api.put_at(project, "rome/sales.csv", sales("rome"))
    assert cities(api, project) == {"sales_2": "berlin", "sales_3": "rome"}
    ok(api.post(f"/api/trash/documents/{paris_and_berlin[0]}/restore"))
    assert cities(api, project) == {"sales": "paris", "sales_2": "berlin", "sales_3": "rome"}


def test_a_new_file_at_a_trashed_ones_path_takes_its_name_for_good(api, project, paris_and_berlin):
    paris, berlin = paris_and_berlin
    api.trash(project, berlin)
    newer = api.put_at(project, "berlin/sales.csv", sales("berlin", 2))
    assert owners(api, project) == {"sales": paris, "sales_2": newer}
    ok(api.post(f"/api/trash/documents/{berlin}/restore"))
    api.trash(project, newer)
    assert owners(api, project) == {"sales": paris, f"sales_2_{berlin[:6]}": berlin}


def test_a_document_restored_to_another_project_takes_no_name_there(api, project):
    elsewhere = api.new_project()
    api.put_at(elsewhere, "rome/sales.csv", sales("rome"))
    paris = api.upload(project, "sales.csv", sales("paris"))
    run_tasks()
    api.trash(project, paris)
    ok(api.post(f"/api/trash/documents/{paris}/restore", json={"project_id": elsewhere}))
    assert cities(api, elsewhere) == {"sales": "rome", f"sales_{paris[:6]}": "paris"}


def test_an_import_keeps_the_names(api, project, paris_and_berlin):
    api.put_at(project, "paris/sales.csv", sales("paris", 2), replace="true")
    assert cities(api, imported(api, project)) == {"sales": "paris", "sales_2": "berlin"}


def test_a_chats_file_keeps_its_name_beside_a_later_document_and_takes_none_from_an_earlier(api, model, project):
    chat = api.new_thread(project)
    api.add_file(chat, "sales.csv", sales("rome"))
    assert city_in_chat(api, model, chat, "sales") == "rome"
    api.upload(project, "sales.csv", sales("paris"))
    assert cities(api, project) == {"sales": "paris"}
    assert [city_in_chat(api, model, chat, name) for name in ("sales", "shelf_sales")] == ["rome", "paris"]
    assert "[tables: shelf_sales(" in str(model.requests[-1])

    later = api.new_thread(project)
    api.add_file(later, "sales.csv", sales("oslo"))
    assert [city_in_chat(api, model, later, name) for name in ("sales", "sales_2")] == ["paris", "oslo"]
    assert "conversation have the tables sales_2." in str(model.requests[-1]["tools"])


def test_an_upgrade_rebuilds_tables_under_the_names_that_they_showed(api, project):
    restored, newer = (api.put_at(project, f"{city}/sales.csv", sales(city)) for city in ("paris", "berlin"))
    api.add_file(api.new_thread(project), "sales.csv", sales("rome"))
    run_tasks()
    old = {"name": "sales", "sheet": None, "file": "table-old.parquet", "rows": 9, "columns": [], "notes": []}
    for model in (Document, ThreadFile):
        model.objects.update(tables=[old], table_names={})
    migrate(("conversations", "0013_table_names_and_corrections"))
    migrate()
    assert cities(api, project) == {"sales": "berlin", f"sales_{restored[:6]}": "paris"}
    assert owners(api, project)["sales"] == newer
    attached = ThreadFile.objects.get()
    assert (attached.table_state, attached.table_names) == ("due", {"#1": f"sales_{attached.pk[:6]}"})


def test_an_upgrade_reads_built_tables_anew_and_keeps_their_names(api, project, paris_and_berlin):
    api.add_file(api.new_thread(project), "sales.csv", sales("rome"))
    run_tasks()
    before = cities(api, project)
    migrate(("conversations", "0015_thread_sources"))
    migrate()
    assert {file.table_state for model in (Document, ThreadFile) for file in model.objects.all()} == {"due"}
    assert cities(api, project) == before
