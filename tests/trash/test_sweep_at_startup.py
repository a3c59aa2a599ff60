from tests.client import eventually
from tests.servers import Installation

PREPARE = """
from datetime import timedelta
from django.contrib.auth import get_user_model
from django.core.management import call_command
from django.utils import timezone
from documents import shelf
from documents.models import Document
from projects.services import create_project

call_command("migrate", verbosity=0)
user = get_user_model().objects.create_user("owner")
project = create_project(user, name="Roadmap")
for days in (31, 29):
    document = shelf.add_document(user, project.pk, name=f"{days}.txt", chunks=[b"%d" % days]).document
    shelf.trash_document(user, project.pk, document.pk)
    Document.objects.filter(pk=document.pk).update(trashed_at=timezone.now() - timedelta(days=days))
"""
LOOK = """
from documents.models import Document
from documents.storage import store

print([row.name for row in Document.objects.all()], [entry.key.split("/")[-1] for entry in store().walk("users")])
"""


def test_a_starting_server_sweeps_without_anybody_opening_the_trash(tmp_path):
    site = Installation(tmp_path)
    site.manage("shell", "-c", PREPARE)

    with site:
        eventually(lambda: "['29.txt'] ['29.txt']" in site.manage("shell", "-c", LOOK).stdout, seconds=60)
