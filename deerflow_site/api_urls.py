from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from agent.api import ModelViewSet
from conversations.api.files import PromotionViewSet, ThreadFilesViewSet, UploadViewSet
from conversations.api.runs import RunViewSet
from conversations.api.threads import ProjectThreadViewSet, ThreadViewSet
from core.api import ScopedViewSet
from deerflow_site.accounts.api import TokenViewSet
from deerflow_site.http.errors import not_found
from documents.api.compare import ComparisonViewSet
from documents.api.documents import DocumentViewSet
from documents.api.folders import FolderViewSet
from documents.api.search import SearchViewSet
from documents.api.sync import SyncViewSet
from documents.api.tables import TableViewSet
from documents.api.word_template import WordTemplateViewSet
from projects.api.members import MemberViewSet
from projects.api.memory import MemoryViewSet, ProjectMemoryViewSet
from reviews.api.reviews import CellViewSet, ColumnViewSet, ReviewViewSet
from transfer.api import TransferViewSet
from trash.api.documents import DeletableProjectViewSet, TrashViewSet
from trash.api.projects import TrashProjectViewSet
from trash.api.reviews import TrashReviewViewSet
from trash.api.threads import TrashThreadViewSet

PROJECT = "projects/<str:project_id>"
REVIEW = f"{PROJECT}/reviews/<str:review_id>"
THREAD = "threads/<str:thread_id>"
POOL: dict[str, Any] = {"get": "retrieve", "patch": "partial_update", "post": "create"}
FACT: dict[str, Any] = {"patch": "edit", "delete": "destroy"}


class ApiRootViewSet(ScopedViewSet):
    """Where to start browsing. The schema lists every route."""

    @extend_schema(exclude=True)
    def list(self, request: Request) -> Response:
        trash = ("trash/documents", "trash/threads", "trash/reviews", "trash/projects")
        routes = ("projects", "threads/search", *trash, "memory", "models", "v1/auth/pats", "schema")
        return Response({route: request.build_absolute_uri(f"/api/{route}") for route in routes})


router = SimpleRouter(trailing_slash=False, use_regex_path=False)
router.register("projects", DeletableProjectViewSet, "api-project")
router.register(f"{PROJECT}/documents", DocumentViewSet, "api-document")
router.register(f"{PROJECT}/reviews", ReviewViewSet, "api-review")
router.register(f"{REVIEW}/columns", ColumnViewSet, "api-review-column")
router.register(f"{PROJECT}/sync", SyncViewSet, "api-sync")
router.register(f"{PROJECT}/threads", ProjectThreadViewSet, "api-project-thread")
router.register(f"{PROJECT}/thread-files", ThreadFilesViewSet, "api-thread-file")
router.register("models", ModelViewSet, "api-model")
router.register("threads", ThreadViewSet, "api-thread")
router.register(f"{THREAD}/runs", RunViewSet, "api-run")
router.register("trash/documents", TrashViewSet, "api-trash")
router.register("trash/threads", TrashThreadViewSet, "api-trash-thread")
router.register("trash/reviews", TrashReviewViewSet, "api-trash-review")
router.register("trash/projects", TrashProjectViewSet, "api-trash-project")
router.register("v1/auth/pats", TokenViewSet, "api-token")

urlpatterns = [
    path("", ApiRootViewSet.as_view({"get": "list"}), name="api-root"),
    path("schema", SpectacularAPIView.as_view(authentication_classes=[]), name="api-schema"),
    path("memory", MemoryViewSet.as_view(POOL)),
    path("memory/<str:fact_id>", MemoryViewSet.as_view(FACT)),
    path("projects/import", TransferViewSet.as_view({"post": "import_project"}), name="api-project-import"),
    path(f"{PROJECT}/export", TransferViewSet.as_view({"get": "export_project"}), name="api-project-export"),
    path(f"{PROJECT}/search", SearchViewSet.as_view({"get": "search"})),
    path(f"{PROJECT}/find", SearchViewSet.as_view({"get": "find"})),
    path(f"{PROJECT}/folders", FolderViewSet.as_view({"get": "list"})),
    path(f"{PROJECT}/folders/move", FolderViewSet.as_view({"post": "move"})),
    path(f"{PROJECT}/folders/trash", FolderViewSet.as_view({"post": "trash"})),
    path(f"{PROJECT}/documents/download", FolderViewSet.as_view({"get": "download"}), name="api-download"),
    path(f"{PROJECT}/documents/unpack", FolderViewSet.as_view({"post": "unpack"}), name="api-unpack"),
    path(f"{PROJECT}/word-template", WordTemplateViewSet.as_view({"get": "retrieve", "put": "update"})),
    path(f"{PROJECT}/documents/<str:document_id>/compare", ComparisonViewSet.as_view({"get": "compare"})),
    path(f"{PROJECT}/tables", TableViewSet.as_view({"get": "tables"})),
    path(f"{PROJECT}/documents/<str:document_id>/read-tables", TableViewSet.as_view({"post": "read_tables"})),
    path(f"{PROJECT}/query", TableViewSet.as_view({"post": "run_query"})),
    path(f"{REVIEW}/cells/<str:document_id>/<str:column_id>", CellViewSet.as_view({"patch": "partial_update"})),
    path(f"{PROJECT}/memory", ProjectMemoryViewSet.as_view(POOL)),
    path(f"{PROJECT}/memory/<str:fact_id>", ProjectMemoryViewSet.as_view(FACT)),
    path(f"{PROJECT}/memory/<str:fact_id>/promote", ProjectMemoryViewSet.as_view({"post": "promote"})),
    path(f"{PROJECT}/memory/<str:fact_id>/accept", ProjectMemoryViewSet.as_view({"post": "accept"})),
    path(f"{PROJECT}/memory/<str:fact_id>/dismiss", ProjectMemoryViewSet.as_view({"post": "dismiss"})),
    path(f"{PROJECT}/members", MemberViewSet.as_view({"get": "list"})),
    path(f"{PROJECT}/members/<str:username>", MemberViewSet.as_view({"put": "set_user", "delete": "remove_user"})),
    path(f"{PROJECT}/groups/<path:name>", MemberViewSet.as_view({"put": "set_group", "delete": "remove_group"})),
    path(f"{PROJECT}/activity", MemberViewSet.as_view({"get": "activity"})),
    path(f"{PROJECT}/documents/from-thread", PromotionViewSet.as_view({"post": "save"})),
    path(
        f"{PROJECT}/documents/<str:document_id>/attach-to-thread/<str:thread_id>",
        PromotionViewSet.as_view({"post": "attach"}),
    ),
    path(f"{THREAD}/uploads", UploadViewSet.as_view({"post": "create"}), name="api-uploads"),
    # An upload may itself be called "list" or "limits".
    *(
        path(f"{THREAD}/uploads/{name}", UploadViewSet.as_view({"get": name, "delete": "destroy"}), {"filename": name})
        for name in ("list", "limits")
    ),
    path(f"{THREAD}/uploads/<str:filename>", UploadViewSet.as_view({"delete": "destroy"})),
    path(f"{THREAD}/uploads/<str:filename>/read-as", UploadViewSet.as_view({"post": "read_as"})),
    path(f"{THREAD}/artifacts/mnt/user-data/<str:folder>/<str:filename>", UploadViewSet.as_view({"get": "artifact"})),
    path("trash/restore", TrashViewSet.as_view({"post": "restore_many"})),
    path("trash/purge", TrashViewSet.as_view({"post": "empty"})),
    *router.urls,
    re_path("", login_not_required(csrf_exempt(not_found))),
]
