from django.conf import settings

from conversations.models import Event, Thread, ThreadFile
from documents.models import Document
from documents.storage import store
from documents.storage.staging import staging_area
from projects.models import Fact, InstructionVersion, Project
from tests.client import ok
from tests.transfer.archives import send


def everything_stored():
    rows = [model.objects.count() for model in (Project, InstructionVersion, Fact, Document, Thread, ThreadFile, Event)]
    keys = {entry.key for storage in (store(), staging_area()) for entry in storage.walk("users")}
    return rows, keys, list((settings.DATA_DIR / "files").glob("**/.staging/*"))


def refusal(api, archive, status=400):
    before = everything_stored()
    detail = ok(send(api, archive), status)["detail"]
    assert everything_stored() == before
    return detail
