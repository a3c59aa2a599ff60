from functools import partial

from django.http import HttpResponseBase

from documents.models import Document
from documents.pages.grid import spreadsheet_response
from documents.tables.querying import write_table
from documents.zips.writer import portable
from reviews.models import Review
from reviews.table import DownloadedReview

MAX_FILE_NAME_BYTES = 200


def download_response(review: Review, file_format: str) -> HttpResponseBase:
    write = partial(
        write_table, review.owner_id, DownloadedReview(review, Document.objects.on_shelf(review.project_id))
    )
    return spreadsheet_response(write, portable(review.name, MAX_FILE_NAME_BYTES), file_format)
