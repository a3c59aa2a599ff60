"""A program may delete a thread and create another under the same id, while the first still waits in the trash."""

from conversations.models import Thread, new_uuid
from core.users import AuthUser
from documents.models import Document
from documents.search import index
from projects.access import Access, accessible
from projects.models import Fact


def free_id(user: AuthUser, thread_id: str) -> None:
    """Give a new id to the user's trashed thread with this one, if there is any. The caller holds a transaction."""
    thread = Thread.trashed.filter(owner=user, pk=thread_id).select_for_update().first()
    if thread is None:
        return
    # An upload's search keys are hashed with its thread's id, so one that is only half indexed has to start over.
    for file in thread.files.filter(indexed=False).select_for_update().order_by("pk"):
        index.forget(file)
    new_id = new_uuid()
    Thread.trashed.filter(pk=thread_id).update(id=new_id)
    for relation in Thread._meta.related_objects:
        column = relation.field.attname
        relation.field.model._default_manager.filter(**{column: thread_id}).update(**{column: new_id})
    for rows in (
        accessible(Document.objects.filter(author=user), user, Access.READ),
        Fact.with_proposed.filter(owner=user),
    ):
        rows.filter(source_thread_id=thread_id).update(source_thread_id=new_id)
