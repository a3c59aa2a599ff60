import pytest

from agent.catalog import Model, all_models, background_model_beside, model_for
from agent.failures import no_api_there
from agent.models import Connection
from agent.services import save_model
from tests.scripted_model import Refusal

PAGE = "/workspace/settings/model"
KEY = "sk-never-shown"


@pytest.fixture
def submit(pages, staff, scripted_model):
    form = {"base_url": scripted_model.url, "name": "scripted", "context_tokens": 8192}
    return lambda **changes: pages.post(PAGE, form | changes)


def test_only_staff_can_see_or_change_the_model(pages, scripted_model):
    form = {"base_url": scripted_model.url, "name": "scripted", "context_tokens": 8192}
    assert (pages.get(PAGE).status_code, pages.post(PAGE, form).status_code) == (403, 403)
    assert model_for() is None


def test_a_key_is_kept_and_used_but_never_shown(pages, submit, scripted_model):
    scripted_model.will(Refusal(401, f"Wrong key {KEY}"))
    responses = [
        submit(api_key=KEY),
        pages.get(PAGE),
        pages.get(f"{PAGE}/main"),
        submit(api_key=KEY, context_tokens=1),
        submit(action="test"),
    ]
    assert "refused the API key" in responses[-1].text
    assert scripted_model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert not any(KEY in response.text for response in responses)
    submit(name="other")
    assert model_for().api_key == KEY
    submit(forget_key="on")
    assert model_for().api_key == ""


def test_listing_needs_no_model_name_and_saves_nothing(submit):
    assert 'value="scripted-large"' in submit(action="list", name="").text
    assert model_for() is None


def test_a_pasted_completions_address_becomes_its_base(submit, scripted_model):
    submit(base_url=f" {scripted_model.url}/chat/completions/ ")
    assert model_for().base_url == scripted_model.url


@pytest.mark.parametrize("changes", [{"base_url": "localhost:1"}, {"base_url": "http://[x"}, {"api_key": "sk-ａｂ c"}])
def test_unusable_values_are_named_and_not_saved(submit, changes):
    assert ("Base URL: " if "base_url" in changes else "API key: ") in submit(**changes).text
    assert model_for() is None


def test_fields_fixed_by_the_configuration_say_so_and_stay(pages, submit, configure, scripted_model):
    configure(model={"base_url": scripted_model.url, "api_key": KEY})
    text = pages.get(PAGE).text
    assert text.count("Fixed by config.yaml") == 2
    assert KEY not in text
    submit(base_url=f"{scripted_model.url}/other", name="chosen")
    assert (model_for().base_url, model_for().name) == (scripted_model.url, "chosen")


def add(pages, where="", **fields):
    url = pages.get(f"{PAGE}/new{where}").url
    for _ in range(2):  # as after a lost reply
        assert pages.post(url, {"context_tokens": 8192, "tools": "on"} | fields)["HX-Redirect"] == PAGE
    return url.rpartition("/")[2]


def test_models_of_one_connection_share_its_key_and_others_never_get_it(pages, submit, scripted_model):
    submit(api_key=KEY)
    add(pages, "/main", base_url=scripted_model.url, name="small")
    add(pages, base_url=f"{scripted_model.url}/elsewhere", name="far")
    assert [(model.name, model.api_key) for model in all_models()] == [("scripted", KEY), ("small", KEY), ("far", "")]


def test_each_server_has_its_own_background_model(pages, submit, staff, second_model):
    def background():
        return {model.name: background_model_beside(all_models(), model).name for model in all_models()}

    submit()
    pages.post(f"{PAGE}/main/default")
    save_model(staff, "cheap", "main", name="cheap")
    assert background() == {"scripted": "scripted", "cheap": "scripted", "other": "other"}
    pages.post(f"{PAGE}/cheap/background")
    pages.post(f"{PAGE}/{second_model.id}/background")
    assert background() == {"scripted": "cheap", "cheap": "cheap", "other": "other"}
    assert pages.get(PAGE).text.count("Summaries and memory") == 1

    pages.post(f"{PAGE}/cheap/remove")
    pages.post(f"{PAGE}/{second_model.id}/remove")
    assert background() == {"scripted": "scripted"}
    assert not Connection.objects.filter(api_key="sk-other").exists()


def test_the_configured_model_stays_the_default_and_its_key_stays_its_own(pages, model, second_model, configure):
    configure(model={"api_key": KEY, "vision": True})
    assert pages.post(f"{PAGE}/{second_model.id}/default").status_code == 409
    assert pages.post(f"{PAGE}/main/remove").status_code == 409
    found = [(each.name, each.api_key, each.vision) for each in all_models()]
    assert found == [("scripted", KEY, True), ("other", "sk-other", False)]


def test_others_can_change_nothing(client, outsider, second_model):
    client.force_login(outsider)
    for path in (
        "new",
        f"new/main/{'0' * 32}",
        *(second_model.id + end for end in ("", "/default", "/background", "/remove")),
    ):
        assert client.post(f"{PAGE}/{path}").status_code == 403


def test_a_form_that_was_open_meanwhile_undoes_nothing(submit):
    submit(context_tokens=9000)
    submit(label="Ours", **{"initial-context_tokens": 8192})
    assert (model_for().label, model_for().context_tokens) == ("Ours", 9000)


def test_a_key_typed_for_one_address_never_goes_to_the_one_that_replaced_it(submit, scripted_model):
    submit(base_url=f"{scripted_model.url}/newer")
    for action in ("list", "save"):
        assert (
            "changed elsewhere" in submit(api_key=KEY, action=action, **{"initial-base_url": scripted_model.url}).text
        )
    assert (scripted_model.headers, model_for().api_key) == ([], "")


@pytest.mark.parametrize("wire", ["responses", "messages"])
def test_a_pasted_endpoint_chooses_its_api(submit, scripted_model, wire):
    submit(base_url=f"{scripted_model.url}/{wire}?api-version=preview")
    assert (model_for().base_url, model_for().wire) == (f"{scripted_model.url}?api-version=preview", wire)


def test_a_further_model_of_a_server_that_speaks_anthropics_api_does_too(pages, submit):
    submit(wire="messages")
    assert pages.get(f"{PAGE}/new/main", follow=True).context["form"].initial["wire"] == "messages"


@pytest.mark.parametrize("action", ["list", "test"])
@pytest.mark.parametrize(
    "reply",
    [
        Refusal(404, body="<!DOCTYPE html><h1>Nothing here</h1>"),
        Refusal(404, body="404 page not found"),
        Refusal(404, body='{"detail": "Not Found"}'),
        Refusal(200, headers={"Content-Type": "text/html"}, body="<!DOCTYPE html><h1>Welcome</h1>"),
        Refusal(200, body='{"error": "Unexpected endpoint or method. (POST /chat/completions)"}'),
        Refusal(404, body='{"message": "no Route matched with those values"}'),
    ],
    ids=["web server", "Ollama", "vLLM", "web application", "LM Studio", "gateway"],
)
def test_an_address_without_v1_is_told_what_to_try(submit, scripted_model, action, reply):
    scripted_model.otherwise = scripted_model.pages["/models"] = reply
    root = scripted_model.url.removesuffix("/v1")
    text = submit(base_url=root, action=action).text
    assert f"There is no model API at {root}. Try {root}/v1 as the base URL." in text
    assert "DOCTYPE" not in text


def test_a_wrong_path_on_a_known_server_is_told_the_preset():
    advice = no_api_there(Model("main", "main", base_url="http://localhost:11434/api"))
    assert "Try http://localhost:11434/v1 as" in str(advice)


def test_no_preset_is_our_own_default_port(pages, staff):
    assert ":8000/" not in pages.get(PAGE).text


def test_two_models_cannot_be_shown_under_one_name(submit, second_model):
    for taken in ({"label": "OTHER"}, {"name": "other"}):
        assert "Shown as: Another model is already shown as" in submit(**taken).text
    assert len(all_models()) == 1
    submit(name="other", label="Other, but here")
    assert len(all_models()) == 2


@pytest.mark.parametrize(
    ("base_url", "name", "size"),
    [
        ("https://api.openai.com/v1", "gpt-5.6", 272_000),
        ("https://api.openai.com/v1", "gpt-4", 8192),
        ("https://api.deepseek.com/v1", "deepseek-chat", 128_000),
        ("https://gateway.test/v1", "eu.anthropic.claude-sonnet-5", 200_000),
        ("https://gateway.test/v1", "models/gemini-3.5-flash", 1_000_000),
        ("https://gateway.test/v1", "gpt-oss-20b", 32_768),
        ("http://localhost:11434/v1", "gpt-4o", 32_768),
    ],
)
def test_an_empty_context_field_means_the_size_that_such_a_model_has(submit, configure, base_url, name, size):
    configure(model={"base_url": base_url, "name": name})
    assert model_for().context_tokens == size
    configure(model={"base_url": None, "name": None})
    submit(base_url=base_url, name=name, context_tokens="")
    assert model_for().context_tokens == size
