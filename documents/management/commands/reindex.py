from typing import Any

from django.core.management.base import BaseCommand, CommandError
from tqdm import tqdm

from documents.models import Document, TextStatus
from documents.search import index, postings


class Command(BaseCommand):
    help = "Build the search index again from each document's stored text. The site can go on running."

    def handle(self, *args: Any, **options: Any) -> None:
        postings.rebuild()
        # Documents that are still being read are indexed when that ends.
        documents = list(Document.objects.exclude(text_status=TextStatus.PENDING).values_list("pk", "name"))
        failed = 0
        for document_id, name in tqdm(documents, unit="document", disable=None):
            try:
                index.reindex(document_id)
            except OSError as error:
                failed += 1
                self.stderr.write(f"Could not read the text of {name!r} ({document_id}): {error}")
        self.stdout.write(f"Indexed {len(documents) - failed} of {len(documents)} documents.")
        if failed:
            raise CommandError("Run check_shelf to see what is damaged.")
