import json
from typing import Any

from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from agent import catalog, client, services
from agent.addresses import LOCAL_SERVERS, PROVIDERS
from agent.catalog import Model
from agent.connection_test import run_connection_test
from agent.errors import ModelError
from agent.forms import UNTESTED, ModelForm
from agent.models import MAIN
from core.ids import new_id
from core.pages import leave, user_of


def render_outcome(request: HttpRequest, **context: Any) -> HttpResponse:
    """Render the outcome without the form, so that a typed key stays in its field and is never sent back."""
    return render(request, "agent/_outcome.html", context)


def render_errors(request: HttpRequest, form: ModelForm) -> HttpResponse:
    return render_outcome(
        request, findings=[("bad", f"{field.label}: {error}") for field in form for error in field.errors]
    )


def try_form(request: HttpRequest, saved: Model, action: str) -> HttpResponse:
    form = ModelForm(saved, request.POST)
    form.fields["name"].required = action != "list"
    # The last test may have filled in a size that is too small to save, and this one is to correct it.
    form.fields["context_tokens"].validators = []
    if not form.is_valid():
        return render_errors(request, form)
    proposed = catalog.effective(catalog.with_changes(saved, **form.changes()))
    if action == "list":
        try:
            return render_outcome(request, listed=True, models=client.list_models(proposed))
        except ModelError as error:
            return render_outcome(request, findings=[("bad", str(error))])
    trial = run_connection_test(user_of(request), proposed)
    fixed = {name: value for name, value in catalog.overrides(saved).items() if name in trial.suggested}
    overruled = [form.fields[name].label for name, value in fixed.items() if trial.suggested[name] != value]
    suggested = {name: value for name, value in trial.suggested.items() if name not in fixed}
    context = {"findings": trial.findings, "suggested": json.dumps(suggested), "overruled": overruled}
    return render_outcome(request, passed=bool(suggested["tested"]), name=proposed.name, **context)


def model_form(request: HttpRequest, model_id: str, connection_id: str) -> HttpResponse:
    saved, action = services.saved_or_blank(model_id, connection_id), request.POST.get("action", "save")
    if request.method != "POST":
        models = catalog.all_models()
        context = {
            "form": ModelForm(saved),
            "is_first": not models,
            "neighbours": [
                each for each in models if each.connection_id == saved.connection_id and each.id != model_id
            ],
            "untested": UNTESTED | ({"wire": saved.wire} if saved.speaks_messages else {}),
            "providers": PROVIDERS,
            "local_servers": LOCAL_SERVERS,
        }
        return render(request, "agent/model.html", context)
    if action != "save":
        return try_form(request, saved, action)
    with transaction.atomic():
        services.lock_models()
        form = ModelForm(services.saved_or_blank(model_id, connection_id), request.POST)
        if not form.is_valid():
            return render_errors(request, form)
        try:
            services.save_model(user_of(request), model_id, connection_id, **form.changes())
        except services.TitleTaken as error:
            form.add_error("label", str(error))
            return render_errors(request, form)
    return leave(request, reverse("model_settings"), _("Saved."))


@sensitive_post_parameters("api_key")
def model_settings(request: HttpRequest) -> HttpResponse:
    """Show the list of models, or the form for the first one while there is none."""
    services.check_staff(user_of(request))
    models = catalog.all_models()
    if request.method == "POST" or not models:
        return model_form(request, services.id_for_a_first_model(), MAIN)
    connections: dict[str, list[Model]] = {}
    for model in models:
        connections.setdefault(model.connection_id, []).append(model)
    sharing = [model for model in models if sum(each.server == model.server for each in models) > 1]
    context = {
        "connections": connections,
        "default": models[0],
        "successor": models[1] if len(models) > 1 else None,
        "sharing_a_server": sharing,
        "for_background": [catalog.background_model_on(models, model.server) for model in sharing],
        "default_is_fixed": catalog.default_is_fixed(),
        "has_choice": len(models) > 1,
    }
    return render(request, "agent/models.html", context)


def new_model(request: HttpRequest, connection_id: str | None = None) -> HttpResponse:
    """The form's address holds the new ids, so that sending it twice adds one model."""
    services.check_staff(user_of(request))
    return redirect("add_model", connection_id or new_id(), new_id())


@sensitive_post_parameters("api_key")
def add_model(request: HttpRequest, connection_id: str, model_id: str) -> HttpResponse:
    services.check_staff(user_of(request))
    return model_form(request, model_id, connection_id)


@sensitive_post_parameters("api_key")
def edit_model(request: HttpRequest, model_id: str) -> HttpResponse:
    services.check_staff(user_of(request))
    return model_form(request, model_id, services.get_model(model_id).connection_id)


@require_POST
def make_default(request: HttpRequest, model_id: str) -> HttpResponse:
    services.make_default(user_of(request), model_id)
    return leave(request, message=_("Saved."))


@require_POST
def use_for_background(request: HttpRequest, model_id: str) -> HttpResponse:
    services.use_for_background(user_of(request), model_id)
    return leave(request, message=_("Saved."))


@require_POST
def remove_model(request: HttpRequest, model_id: str) -> HttpResponse:
    services.remove_model(user_of(request), model_id)
    return leave(request, message=_("Model removed."))
