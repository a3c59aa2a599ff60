import threading

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from core.api import ScopedViewSet
from documents.api.documents import OneFile
from documents.zips.packing import zip_response
from projects.access import Access, get_project
from projects.api.projects import ProjectSerializer
from transfer.exporting import Export
from transfer.importing import import_project


class TransferViewSet(ScopedViewSet):
    not_found = "Project not found"
    inputs = {"import_project": OneFile}
    token_scopes = {
        "export_project": ["projects:read", "threads:read"],
        "import_project": ["projects:write", "threads:write"],
    }

    @extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def export_project(self, request: Request, project_id: str) -> HttpResponseBase:
        project = get_project(self.user, project_id, Access.READ)
        return zip_response(self.user, project, Export(self.user, project).archive(), project.name)

    @extend_schema(request={"multipart/form-data": OneFile}, responses={201: ProjectSerializer})
    def import_project(self, request: Request) -> Response:
        client_left = getattr(request, "scope", {}).get("client_left", threading.Event())
        project = import_project(self.user, self.body()["file"].file, gave_up=client_left.is_set)
        return Response(ProjectSerializer(project).data, 201)
