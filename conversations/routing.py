"""Which model gets a chat's text. It changes servers only by its owner's choice."""

from django.db.models import Q, QuerySet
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
    """None if there is no model at all, or if the chat's was removed and its owner has to choose."""
    if chosen := thread.model or (project.model if project else ""):
        return catalog.find(models, chosen)
    # Without a choice it follows the default, but only as long as that is on the server which has its messages.
    last, default = catalog.find(models, thread.last_model), catalog.find(models, "")
    return default if last and default and last.server == default.server else last


def choices_in(project: Project) -> list[Thread]:
    """An unsaved thread for each pair of `model` and `last_model` that the project's chats have."""
    pairs = Thread.objects.filter(project=project).order_by("model", "last_model").values("model", "last_model")
    return [Thread(**pair) for pair in pairs.distinct()]


def chats_readable_from(reader: Thread, project: Project) -> QuerySet[Thread]:
    """Those of the project's chats that are on the server of the run which `reader` has under way."""
    models = catalog.all_models()
    servers = dict(RemovedModel.objects.values_list("pk", "server")) | {model.id: model.server for model in models}

    def server_of(chat: Thread) -> str | None:
        model = model_of(models, chat, project)
        return model.server if model else servers.get(chat.model or chat.last_model)

    here = servers.get(reader.last_model, "")
    pairs = [Q(model=chat.model, last_model=chat.last_model) for chat in choices_in(project) if server_of(chat) == here]
    return Thread.objects.filter(Q(Q(pk__in=[]), *pairs, _connector=Q.OR), project=project)


def background_model_for(thread: Thread) -> Model | None:
    """The model that may read the chat's messages in the background, or None while that work has to wait."""
    models = catalog.all_models()
    model, last = model_of(models, thread, thread.project), catalog.find(models, thread.last_model)
    # After a change of servers, the new one gets nothing until the user has sent it a message.
    if model is None or (thread.last_model and last and last.server != model.server):
        return None
    return catalog.background_beside(models, model)


def only_server_for_facts(model: Model, project: Project | None) -> str:
    """The server that a fact must stay on, if it was said to `model` and enters this project's or the personal pool.

    It is empty if that server is the pool's own: the project's, or for personal facts the default model's.
    """
    home = catalog.model_for(project.model if project else "")
    return "" if home and home.server == model.server else model.server


def own_choice(models: list[Model], thread: Thread, project: Project) -> str:
    """The id of the chat's model, unless a new chat in the project would get the same one without a choice."""
    if thread.model or project.model:
        return thread.model
    return "" if model_of(models, thread, project) == catalog.find(models, "") else thread.last_model
