from django.urls import path

from projects import instruction_views, version_views, views

PROJECT = "workspace/projects/<project_id>"
MEMORY = "workspace/settings/memory"

urlpatterns = [
    path("workspace/new-project", views.new_project, name="new_project"),
    path(f"{PROJECT}/settings", views.project_settings, name="project_settings"),
    path(f"{PROJECT}/chat-search", views.set_chat_search, name="set_chat_search"),
    path(f"{PROJECT}/archive", views.set_archived, {"archived": True}, name="archive_project"),
    path(f"{PROJECT}/unarchive", views.set_archived, {"archived": False}, name="unarchive_project"),
    path(f"{PROJECT}/instructions", instruction_views.instructions, name="instructions"),
    path(f"{PROJECT}/instructions/versions", version_views.versions, name="instruction_versions"),
    path(f"{PROJECT}/instructions/restore", version_views.restore_version, name="restore_instructions"),
    path(f"{PROJECT}/memory/purge", instruction_views.erase_deleted_facts, name="erase_deleted_facts"),
    path(f"{PROJECT}/memory/<fact_id>/restore", instruction_views.restore_fact, name="restore_fact"),
    path(f"{PROJECT}/memory/extraction", instruction_views.set_extraction, name="set_extraction"),
    path(f"{PROJECT}/memory/<fact_id>/delete", instruction_views.delete_fact, name="delete_fact"),
    path(f"{PROJECT}/memory/<fact_id>/promote", instruction_views.promote_fact, name="promote_fact"),
    path(MEMORY, instruction_views.personal_memory, name="personal_memory"),
    path(f"{MEMORY}/extraction", instruction_views.set_extraction, name="set_extraction"),
    path(f"{MEMORY}/purge", instruction_views.erase_deleted_facts, name="erase_deleted_facts"),
    path(f"{MEMORY}/<fact_id>/restore", instruction_views.restore_fact, name="restore_fact"),
    path(f"{MEMORY}/<fact_id>/delete", instruction_views.delete_fact, name="delete_fact"),
]
