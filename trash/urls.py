from django.urls import path

from trash.pages import documents, listing, projects, restore, reviews, threads

urlpatterns = [
    path("workspace/trash", listing.trash_page, name="trash"),
    path("workspace/trash/empty", listing.empty_trash, name="empty_trash"),
    path("workspace/trash/restore", restore.restore_selection, name="restore_selection"),
    path("workspace/trash/chats/<thread_id>/restore", threads.restore_chat, name="restore_chat"),
    path("workspace/trash/chats/<thread_id>/purge", threads.purge_chat, name="purge_chat"),
    path("workspace/trash/reviews/<review_id>/restore", reviews.restore_review, name="restore_review"),
    path("workspace/trash/reviews/<review_id>/purge", reviews.purge_review, name="purge_review"),
    path("workspace/trash/projects/<project_id>/restore", projects.restore_project, name="restore_project"),
    path("workspace/trash/projects/<project_id>/purge", projects.purge_project, name="purge_project"),
    path("workspace/trash/<document_id>", documents.preview, name="trashed_document"),
    path("workspace/trash/<document_id>/content", documents.content, name="trashed_content"),
    path("workspace/trash/<document_id>/restore", restore.restore, name="restore_document"),
    path("workspace/trash/<document_id>/purge", documents.purge_document, name="purge_document"),
    path("workspace/projects/<project_id>/trash", listing.trash_page, name="project_trash"),
    path("workspace/projects/<project_id>/delete", projects.delete_project, name="delete_project"),
]
