import pytest

from agent.catalog import model_for
from agent.client import list_models
from agent.errors import ModelError
from agent.services import save_model
from tests.scripted_model import Refusal


@pytest.fixture
def save(staff):
    return lambda base_url, **key: save_model(staff, base_url=base_url, name="saved", **key)


def test_the_saved_connection_answers_and_the_configuration_overrides_it(api, scripted_model, configure, save):
    save(scripted_model.url, api_key="sk-saved")
    api.ask(api.new_thread())
    configure(model={"name": "fixed"})
    api.ask(api.new_thread())

    assert [request["model"] for request in scripted_model.requests] == ["saved", "fixed"]
    assert {headers["Authorization"] for headers in scripted_model.headers} == {"Bearer sk-saved"}
    assert list_models(model_for()) == ["scripted", "scripted-large"]


def test_a_key_never_follows_to_another_address(save, scripted_model, configure):
    first, second = f"{scripted_model.url}/a", f"{scripted_model.url}/b"
    save(first, api_key="sk-saved")
    save(f"{first}/")
    assert model_for().api_key == "sk-saved"

    configure(model={"base_url": second})
    assert model_for().api_key == ""
    configure(model={"base_url": None})
    save(second)
    assert model_for().api_key == ""


def test_a_line_break_after_a_configured_key_is_no_part_of_it(api, model, configure):
    configure(model={"api_key": "sk-from-a-file\n"})
    api.ask(api.new_thread())
    assert model.headers[0]["Authorization"] == "Bearer sk-from-a-file"


def test_a_cookie_goes_back_only_with_the_key_that_got_it(api, model, configure):
    model.will(Refusal(400, headers={"Set-Cookie": "account=first"}))
    for key in ("sk-first", "sk-first", "sk-second"):
        configure(model={"api_key": key})
        api.ask(api.new_thread())
    assert [headers["Cookie"] for headers in model.headers] == [None, "account=first", None]


def test_openais_own_variables_are_not_sent(api, model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "meant-for-another")
    api.ask(api.new_thread())
    assert "meant-for-another" not in str(model.headers[0])


def test_anthropics_models_are_listed_with_its_own_headers(save, scripted_model):
    def listing(headers):
        is_its_way = headers["x-api-key"] == "sk-ant" and headers["anthropic-version"] and not headers["Authorization"]
        return {"data": [{"id": "claude"}]} if is_its_way else Refusal(401, "Invalid bearer token")

    scripted_model.pages["/v1/models"] = listing
    save(scripted_model.url, api_key="sk-ant")
    assert list_models(model_for()) == ["claude"]
    assert scripted_model.paths[-1] == "/v1/models?limit=1000"


def test_a_wrong_key_is_named_in_the_words_of_the_first_refusal(save, scripted_model):
    scripted_model.pages["/v1/models"] = lambda headers: Refusal(
        401, "Wrong" if headers["Authorization"] else "Missing"
    )
    save(scripted_model.url, api_key="sk-wrong")
    with pytest.raises(ModelError, match="Wrong"):
        list_models(model_for())
