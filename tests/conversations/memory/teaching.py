import json

from tests.background import run_tasks
from tests.client import ok
from tests.scripted_model import says

BUDGET = "The budget is 80,000 euros."
HOME = "I live in Porto."


def fact(content, scope="project", **fields):
    return {"scope": scope, "quote": content, "content": content} | fields


def proposing(*facts):
    return says(json.dumps({"facts": facts}))


BOTH = proposing(fact(BUDGET), fact(HOME, "personal"))


def teach(api, model, thread, text, *facts):
    api.ask(thread, text)
    model.will_in_background(proposing(*facts))
    run_tasks()


def pool_url(project):
    return f"/api/projects/{project}/memory" if project else "/api/memory"


def remembered(api, project=None):
    return [each["content"] for each in ok(api.get(pool_url(project)))["facts"]]


def switch(api, project, enabled):
    return ok(api.patch(pool_url(project), json={"enabled": enabled}))


def material(model):
    return model.background_requests[-1]["messages"][-1]["content"]


def fact_url(api, project, content):
    [found] = [each["id"] for each in ok(api.get(pool_url(project)))["facts"] if each["content"] == content]
    return f"{pool_url(project)}/{found}"


def delete(api, project, content):
    ok(api.delete(fact_url(api, project, content)))
