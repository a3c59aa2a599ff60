"""Decides which model gets a chat's text. The text goes to another server only by its owner's choice."""

from django.db.models import Exists, Q, QuerySet
from django.utils.translation import gettext as _

from agent import catalog
from agent.catalog import Model
from agent.models import RemovedModel
from conversations.models import Thread
from core.errors import Conflict
from projects.models import Project


class ModelRemoved(Conflict):
    def __init__(self) -> None:
        super().__init__(_("The model that this chat uses is no longer here, so nothing was sent. Choose another."))


def model_of(models: list[Model], thread: Thread, project: Project | None) -> Model | None:
    """Return None if there is no model at all, or if the chat's was removed and its owner has to choose."""
    if chosen := thread.model or (project.model if project else ""):
        return catalog.find(models, chosen)
    # Without a choice the chat follows the default model, but only while that is on the server it last used.
    last, default = catalog.find(models, thread.last_model), catalog.find(models, "")
    return default if last and default and last.server == default.server else last


def choices_in(project: Project) -> list[Thread]:
    """Return an unsaved thread for each pair of `model` and `last_model` that the project's chats have."""
    pairs = Thread.objects.filter(project=project).order_by("model", "last_model").values("model", "last_model")
    return [Thread(**pair) for pair in pairs.distinct()]


def neighbours_of(reader: Thread, project: Project) -> QuerySet[Thread]:
    """Return the project's other chats that everyone who can read `reader` can read too."""
    others = Thread.objects.filter(project=project).exclude(pk=reader.pk)
    # What a tool finds is stored in the chat, where a shared one would show its author's private chats to all.
    is_private = ~Exists(Thread.objects.filter(pk=reader.pk, shared=True))
    return others.filter(Q(shared=True) | Q(is_private, owner=reader.owner_id))


def chats_readable_from(reader: Thread, project: Project) -> QuerySet[Thread]:
    """Return those neighbours that use the same server as `reader`'s current run, so no text changes servers."""
    models = catalog.all_models()
    servers = dict(RemovedModel.objects.values_list("pk", "server")) | {model.id: model.server for model in models}

    def server_of(chat: Thread) -> str | None:
        model = model_of(models, chat, project)
        return model.server if model else servers.get(chat.model or chat.last_model)

    here = servers.get(reader.last_model, "")
    pairs = [Q(model=chat.model, last_model=chat.last_model) for chat in choices_in(project) if server_of(chat) == here]
    return neighbours_of(reader, project).filter(Q(Q(pk__in=[]), *pairs, _connector=Q.OR))


def background_model_for(thread: Thread) -> Model | None:
    """Return the model that may read the chat's messages in the background, or None while that work has to wait."""
    models = catalog.all_models()
    model, last = model_of(models, thread, thread.project), catalog.find(models, thread.last_model)
    # After a change of servers, the new one gets nothing until the user has sent it a message.
    if model is None or (thread.last_model and last and last.server != model.server):
        return None
    return catalog.background_model_beside(models, model)


def only_server_for_facts(model: Model, project: Project | None) -> str:
    """Return the only server that may see a fact that was said to `model`, or "" if any may.

    Any may if `model` is on the pool's own server: the project model's or, for personal facts, the default model's.
    """
    home = catalog.model_for(project.model if project else "")
    return "" if home and home.server == model.server else model.server


def own_choice(models: list[Model], thread: Thread, project: Project) -> str:
    """Return the id of the chat's model, or "" if a new chat in the project would get the same one anyway."""
    if thread.model or project.model:
        return thread.model
    return "" if model_of(models, thread, project) == catalog.find(models, "") else thread.last_model
