from agent.client import list_models
from agent.connection import current_connection, save_connection


def save(base_url, api_key):
    save_connection(base_url=base_url, name="saved", context_tokens=8192, api_key=api_key)


def test_the_saved_connection_answers_and_the_configuration_overrides_it(api, scripted_model, configure):
    save(scripted_model.url, "sk-saved")
    api.ask(api.new_thread())
    configure(model={"name": "fixed"})
    api.ask(api.new_thread())

    assert [request["model"] for request in scripted_model.requests] == ["saved", "fixed"]
    assert {headers["Authorization"] for headers in scripted_model.headers} == {"Bearer sk-saved"}
    assert list_models(current_connection()) == ["scripted", "scripted-large"]


def test_a_key_never_follows_to_another_address(installation, scripted_model, configure):
    first, second = f"{scripted_model.url}/a", f"{scripted_model.url}/b"
    save(first, "sk-saved")
    save(f"{first}/", None)
    assert current_connection().api_key == "sk-saved"

    configure(model={"base_url": second})
    assert current_connection().api_key == ""
    configure(model={"base_url": None})
    save(second, None)
    assert current_connection().api_key == ""


def test_the_sdks_own_variables_are_not_sent(api, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "meant-for-another")
    api.ask(api.new_thread())
    assert "meant-for-another" not in str(model.headers[0])
