import pytest

from agent.connection import current_connection
from tests.scripted_model import Refusal

PAGE = "/workspace/settings/model"
KEY = "sk-never-shown"


@pytest.fixture
def submit(pages, owner, scripted_model):
    owner.is_staff = True
    owner.save()
    form = {"base_url": scripted_model.url, "name": "scripted", "context_tokens": 8192}
    return lambda **changes: pages.post(PAGE, form | changes)


def test_only_staff_can_see_or_change_the_model(pages, scripted_model):
    form = {"base_url": scripted_model.url, "name": "scripted", "context_tokens": 8192}
    assert (pages.get(PAGE).status_code, pages.post(PAGE, form).status_code) == (403, 403)
    assert current_connection() is None


def test_a_key_is_kept_and_used_but_never_shown(pages, submit, scripted_model):
    scripted_model.will_in_background(Refusal(401, f"Wrong key {KEY}"))
    responses = [submit(api_key=KEY), pages.get(PAGE), submit(api_key=KEY, context_tokens=1), submit(action="test")]
    assert "refused the API key" in responses[-1].text
    assert scripted_model.headers[-1]["Authorization"] == f"Bearer {KEY}"
    assert not any(KEY in response.text for response in responses)
    submit(name="other")
    assert current_connection().api_key == KEY
    submit(forget_key="on")
    assert current_connection().api_key == ""


def test_listing_needs_no_model_name_and_saves_nothing(submit):
    assert 'value="scripted-large"' in submit(action="list", name="").text
    assert current_connection() is None


def test_a_pasted_completions_address_becomes_its_base(submit, scripted_model):
    submit(base_url=f" {scripted_model.url}/chat/completions/ ")
    assert current_connection().base_url == scripted_model.url


@pytest.mark.parametrize("changes", [{"base_url": "localhost:1"}, {"base_url": "http://[x"}, {"api_key": "sk-ａｂ c"}])
def test_unusable_values_are_named_and_not_saved(submit, changes):
    assert ("Base URL: " if "base_url" in changes else "API key: ") in submit(**changes).text
    assert current_connection() is None


def test_fields_fixed_by_the_configuration_say_so_and_stay(pages, submit, configure, scripted_model):
    configure(model={"base_url": scripted_model.url, "api_key": KEY})
    text = pages.get(PAGE).text
    assert text.count("Fixed by config.yaml") == 2
    assert KEY not in text
    submit(base_url=f"{scripted_model.url}/other", name="chosen")
    assert (current_connection().base_url, current_connection().name) == (scripted_model.url, "chosen")
