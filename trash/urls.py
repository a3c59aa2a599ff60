from django.urls import path

from trash import project_views, restore_views, views

urlpatterns = [
    path("workspace/trash", views.trash_page, name="trash"),
    path("workspace/trash/empty", views.empty_trash, name="empty_trash"),
    path("workspace/trash/restore", restore_views.restore_selection, name="restore_selection"),
    path("workspace/trash/chats/<thread_id>/restore", views.restore_chat, name="restore_chat"),
    path("workspace/trash/chats/<thread_id>/purge", views.purge_chat, name="purge_chat"),
    path("workspace/trash/projects/<project_id>/restore", project_views.restore_project, name="restore_project"),
    path("workspace/trash/projects/<project_id>/purge", project_views.purge_project, name="purge_project"),
    path("workspace/trash/<document_id>", views.preview, name="trashed_document"),
    path("workspace/trash/<document_id>/content", views.content, name="trashed_content"),
    path("workspace/trash/<document_id>/restore", restore_views.restore, name="restore_document"),
    path("workspace/trash/<document_id>/purge", views.purge_document, name="purge_document"),
    path("workspace/projects/<project_id>/trash", views.trash_page, name="project_trash"),
    path("workspace/projects/<project_id>/delete", project_views.delete_project, name="delete_project"),
]
