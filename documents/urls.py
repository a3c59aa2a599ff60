from django.urls import path

from documents import views

SHELF = "workspace/projects/<project_id>/documents"

urlpatterns = [
    path("workspace/expect-upload", views.expect_upload, name="expect_upload"),
    path(SHELF, views.documents_tab, name="documents"),
    path(f"{SHELF}/progress", views.reading_progress, name="reading_progress"),
    path(f"{SHELF}/summaries", views.write_summaries, name="write_summaries"),
    path(f"{SHELF}/<document_id>", views.preview, name="document"),
    path(f"{SHELF}/<document_id>/read-again", views.read_again, name="read_again"),
    path(f"{SHELF}/<document_id>/read-as", views.read_as, name="read_as"),
    path(f"{SHELF}/<document_id>/trash", views.move_to_trash, name="trash_document"),
]
