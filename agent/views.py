from typing import Any

from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django_htmx.http import HttpResponseClientRefresh

from agent import client, connection
from agent.errors import ModelError
from agent.forms import LOCAL_SERVERS, PROVIDERS, ConnectionForm

TEST_SECONDS = 60


def try_out(form: ConnectionForm, action: str) -> dict[str, Any]:
    proposed = connection.effective(connection.proposed(**form.values()))
    try:
        if action == "list":
            return {"listed": True, "models": client.list_models(proposed)}
        client.ask(proposed, "Answer with one word.", "Say OK.", seconds=TEST_SECONDS)
    except ModelError as error:
        return {"problems": [str(error)]}
    return {"works": proposed.name}


@sensitive_post_parameters("api_key")
def model_settings(request: HttpRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    if request.method != "POST":
        context = {"form": ConnectionForm(), "providers": PROVIDERS, "local_servers": LOCAL_SERVERS}
        return render(request, "agent/settings.html", context | {"connected": connection.current_connection()})

    # Only the outcome goes back, so that a typed key stays in its field without ever being sent to the browser.
    form, action = ConnectionForm(request.POST), request.POST.get("action", "save")
    form.fields["name"].required = action != "list"
    if not form.is_valid():
        problems = [f"{field.label}: {error}" for field in form for error in field.errors]
        return render(request, "agent/_outcome.html", {"problems": problems})
    if action != "save":
        return render(request, "agent/_outcome.html", try_out(form, action))
    connection.save_connection(**form.values())
    messages.success(request, _("Saved."))
    return HttpResponseClientRefresh()
