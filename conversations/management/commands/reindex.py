from typing import Any

from tqdm import tqdm

from conversations.models import Thread
from conversations.search import index
from documents.management.commands import reindex


class Command(reindex.Command):
    """This overrides the command of the documents app, which may not import chats."""

    help = "Build the search index again from each chat and each file's stored text. The site can go on running."

    def handle(self, *args: Any, **options: Any) -> None:
        for thread in tqdm(list(Thread.objects.only("created_at")), unit="chat", disable=None):
            index.reindex(thread)
        super().handle(*args, **options)
