"""Whole folders, and zips of them."""

import json
import logging
from collections.abc import Callable, Iterator
from typing import Any

from django.http import Http404, HttpResponseBase
from django.utils.translation import gettext as _
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import MAX_OFFSET, FileName, Input, ScopedViewSet, StrictBoolean, Text, offset_field, shape
from documents import listing, paths, shelf, trashing
from documents.api.documents import IfTakenInput, IntoFolder, if_taken_of
from documents.api.serializers import PRIVATE_FIELDS, WithClashes
from documents.move import move_folder
from documents.outcomes import Result
from documents.selection import Selection
from documents.storage.serving import streamed
from documents.taken_paths import IfTaken
from documents.zips.cancelling import cancellation_check
from documents.zips.packing import packed, zip_response
from documents.zips.unpacking import Unpacking
from projects.access import Access, get_project

logger = logging.getLogger(__name__)

FOLDER = shape("Folder", path=serializers.CharField(), documents=serializers.IntegerField())


class MovedSerializer(WithClashes):
    moved = serializers.IntegerField(source="count")


class FolderPaging(Input):
    limit = serializers.IntegerField(min_value=1, max_value=MAX_OFFSET, default=MAX_OFFSET)
    offset = offset_field()


class OneFolder(Input):
    folder = FileName()


class FolderMove(OneFolder, IfTakenInput):
    to = FileName()
    merge = StrictBoolean(default=True, help_text="If false, a folder that has the path `to` gives 409.")


class DownloadQuery(Input):
    folder = FileName(default="")
    ids = Text(default="", allow_blank=True, help_text="Only these documents, with commas between their ids.")


def progress_of(unpacking: Unpacking, is_cancelled: Callable[[], bool]) -> Iterator[dict[str, Any]]:
    """The HTTP status is sent before any file is stored, so a fatal error is reported as the last line."""
    yield {"total": unpacking.total}
    try:
        yield from (outcome._asdict() for outcome in unpacking.outcomes(is_cancelled))
    except Http404:
        yield {"error": _("The project was archived or deleted meanwhile.")}
    except OSError as error:
        logger.exception("Could not unpack a zip")
        yield {"error": _("The server could not store the rest. %(cause)s") % {"cause": error.strerror or ""}}


def without_stored_names(report: dict[str, Any]) -> dict[str, Any]:
    """These reasons name a path on the shelf, which a token without projects:read may not see."""
    return report | {"reason": ""} if report.get("result") in {Result.TWIN, Result.REPLACED} else report


class FolderViewSet(ScopedViewSet):
    not_found = "Project or folder not found"
    read_scope, private_fields = "projects:read", PRIVATE_FIELDS
    inputs = {"move": FolderMove, "trash": OneFolder, "unpack": IntoFolder}
    token_scopes = {
        "list": ["projects:read"],
        "download": ["projects:read"],
        "move": ["projects:write"],
        "unpack": ["projects:write"],
        "trash": ["projects:delete"],
    }

    @extend_schema(
        parameters=[FolderPaging],
        responses=shape(
            "Folders", folders=serializers.ListField(child=FOLDER), next_offset=serializers.IntegerField(required=False)
        ),
    )
    def list(self, request: Request, project_id: str) -> Response:
        project, query = get_project(self.user, project_id, Access.READ), self.query(FolderPaging)
        known = listing.every_folder(listing.direct_counts(shelf.searchable(project)))
        end = query["offset"] + query["limit"]
        more = {"next_offset": end} if end < len(known) else {}
        return Response({"folders": [folder._asdict() for folder in known[query["offset"] : end]], **more})

    @extend_schema(responses=MovedSerializer)
    def move(self, request: Request, project_id: str) -> Response:
        body = self.body()
        if_taken = if_taken_of(self, body, IfTaken.REFUSE)
        moved = move_folder(self.user, project_id, if_taken=if_taken, **body)
        return Response(MovedSerializer(moved).data)

    @extend_schema(responses=shape("Trashed", trashed=serializers.IntegerField()))
    def trash(self, request: Request, project_id: str) -> Response:
        return Response({"trashed": trashing.trash_folder(self.user, project_id, **self.body())})

    @extend_schema(parameters=[DownloadQuery], responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def download(self, request: Request, project_id: str) -> HttpResponseBase:
        project, query = get_project(self.user, project_id, Access.READ), self.query(DownloadQuery)
        folder, ids = paths.clean_folder(query["folder"]), set(filter(None, query["ids"].split(",")))
        documents = (Selection(ids=ids) if ids else Selection(folders=[folder])).documents(project.pk)
        if len(documents) < len(ids) or (folder and not documents):
            raise Http404
        parent, name = paths.split(folder)
        return zip_response(self.user, project, packed(documents, parent), name or project.name)

    @extend_schema(
        request={"multipart/form-data": IntoFolder}, responses={(200, "application/x-ndjson"): OpenApiTypes.STR}
    )
    def unpack(self, request: Request, project_id: str) -> HttpResponseBase:
        body = self.body()
        file, if_taken = body["file"], if_taken_of(self, body, IfTaken.ADD)
        unpacking = Unpacking(self.user, project_id, file.file, file.name, body["folder"], if_taken)
        reports = progress_of(unpacking, cancellation_check(request))
        if not self.has_scope("projects:read"):
            reports = map(without_stored_names, reports)
        if self.is_browsed:
            return Response(list(reports))
        response = streamed(json.dumps(report).encode() + b"\n" for report in reports)
        response["Content-Type"] = "application/x-ndjson"
        response["X-Accel-Buffering"] = "no"
        return response
