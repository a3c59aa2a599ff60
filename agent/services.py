"""The services that change the list of models. Only staff may call them."""

from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.http import Http404
from django.utils.translation import gettext as _

from agent import catalog
from agent.catalog import Model
from agent.models import MAIN, Connection, RemovedModel, SavedModel
from core.errors import Conflict
from core.ids import id_for
from core.users import AuthUser


class TitleTaken(Conflict):
    pass


def check_staff(user: AuthUser) -> None:
    if not user.is_staff:
        raise PermissionDenied


def saved_or_blank(model_id: str, connection_id: str) -> Model:
    saved = next((model for model in catalog.saved_models() if model.id == model_id), None)
    return saved or catalog.blank_model(model_id, connection_id)


def id_for_a_first_model() -> str:
    """Avoid the id of a removed model, whose chats would go to the new server without their owners' choice."""
    removed, model_id = set(RemovedModel.objects.values_list("pk", flat=True)), MAIN
    while model_id in removed:
        model_id = id_for(model_id).hex
    return model_id


def lock_models() -> None:
    list(Connection.objects.select_for_update(no_key=True).order_by("pk"))


def get_model(model_id: str) -> Model:
    model = catalog.model_for(model_id)
    if model is None:
        raise Http404
    return model


def check_title_is_free(model: Model) -> None:
    """Users and programs choose a model by its title, and with it the server that gets their text."""
    title = catalog.effective(model).title
    if any(other.id != model.id and other.title.casefold() == title.casefold() for other in catalog.all_models()):
        raise TitleTaken(
            _("Another model is already shown as “%(title)s”. Give this one its own name.") % {"title": title}
        )


@transaction.atomic
def save_model(user: AuthUser, model_id: str = MAIN, connection_id: str = MAIN, **changes: Any) -> None:
    """Add or change a model. Its CONNECTION_FIELDS are those of all the models on its connection."""
    check_staff(user)
    lock_models()
    model = catalog.with_changes(saved_or_blank(model_id, connection_id), **changes)
    check_title_is_free(model)
    address = {name: getattr(model, name) for name in catalog.CONNECTION_FIELDS}
    Connection.objects.update_or_create(address, pk=model.connection_id)
    SavedModel.objects.update_or_create({name: getattr(model, name) for name in catalog.OWN_FIELDS}, pk=model_id)


@transaction.atomic
def make_default(user: AuthUser, model_id: str) -> None:
    check_staff(user)
    lock_models()
    get_model(model_id)
    if catalog.default_is_fixed():
        raise Conflict(_("The default model is fixed by config.yaml or the environment."))
    SavedModel.objects.update(is_default=Q(pk=model_id))


@transaction.atomic
def use_for_background(user: AuthUser, model_id: str) -> None:
    """Choose the background model for this model's server. Other servers keep theirs."""
    check_staff(user)
    lock_models()
    server = get_model(model_id).server
    neighbours = [model.id for model in catalog.all_models() if model.server == server]
    SavedModel.objects.filter(pk__in=neighbours).update(is_for_background=Q(pk=model_id))


@transaction.atomic
def remove_model(user: AuthUser, model_id: str) -> None:
    """Its chats and projects wait for another choice. Removing a connection's last model also deletes its API key."""
    check_staff(user)
    lock_models()
    model = get_model(model_id)
    if model_id == MAIN and catalog.default_is_fixed():
        raise Conflict(_("The default model is fixed by config.yaml or the environment."))
    SavedModel.objects.filter(pk=model_id).delete()
    RemovedModel.objects.update_or_create(
        {"name": model.name, "label": model.label, "server": model.server}, pk=model_id
    )
    Connection.objects.filter(pk=model.connection_id, models=None).delete()
