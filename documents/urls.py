from django.urls import path

from documents import arranging_views, views
from documents.zips.cancelling import cancel_unpacking

SHELF = "workspace/projects/<project_id>/documents"

urlpatterns = [
    path("workspace/expect-upload", views.expect_upload, name="expect_upload"),
    path("workspace/cancel-unpacking", cancel_unpacking, name="cancel_unpacking"),
    path(SHELF, views.documents_tab, name="documents"),
    path(f"{SHELF}/progress", views.reading_progress, name="reading_progress"),
    path(f"{SHELF}/summaries", views.write_summaries, name="write_summaries"),
    path(f"{SHELF}/new-folder", arranging_views.new_folder, name="new_folder"),
    path(f"{SHELF}/rename-folder", arranging_views.rename_folder, name="rename_folder"),
    path(f"{SHELF}/move", arranging_views.move, name="move_selection"),
    path(f"{SHELF}/trash", arranging_views.trash, name="trash_selection"),
    path(f"{SHELF}/download", arranging_views.download, name="download_selection"),
    path(f"{SHELF}/<document_id>/rename", arranging_views.rename, name="rename_document"),
    path(f"{SHELF}/<document_id>", views.preview, name="document"),
    path(f"{SHELF}/<document_id>/read-again", views.read_again, name="read_again"),
    path(f"{SHELF}/<document_id>/read-as", views.read_as, name="read_as"),
    path(f"{SHELF}/<document_id>/trash", views.move_to_trash, name="trash_document"),
]
