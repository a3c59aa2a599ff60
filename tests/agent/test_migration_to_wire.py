from agent.models import SavedModel
from tests.migrating import migrate


def test_a_ticked_responses_api_stays_chosen(installation):
    try:
        apps = migrate(("agent", "0006_usage"))
        connection = apps.get_model("agent", "Connection").objects.create(pk="main", base_url="http://127.0.0.1/v1")
        for name, is_ticked in {"ticked": True, "plain": False}.items():
            apps.get_model("agent", "SavedModel").objects.create(
                pk=name, connection=connection, responses_api=is_ticked
            )
    finally:
        migrate()
    assert dict(SavedModel.objects.values_list("pk", "wire")) == {"ticked": "responses", "plain": ""}
