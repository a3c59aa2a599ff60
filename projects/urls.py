from django.urls import path

from projects.pages import instructions, memory, project, versions

PROJECT = "workspace/projects/<project_id>"
MEMORY = "workspace/settings/memory"

urlpatterns = [
    path("workspace/new-project", project.new_project, name="new_project"),
    path(f"{PROJECT}/settings", project.project_settings, name="project_settings"),
    path(f"{PROJECT}/chat-search", project.set_chat_search, name="set_chat_search"),
    path(f"{PROJECT}/archive", project.set_archived, {"archived": True}, name="archive_project"),
    path(f"{PROJECT}/unarchive", project.set_archived, {"archived": False}, name="unarchive_project"),
    path(f"{PROJECT}/instructions", instructions.instructions, name="instructions"),
    path(f"{PROJECT}/instructions/versions", versions.versions, name="instruction_versions"),
    path(f"{PROJECT}/instructions/restore", versions.restore_version, name="restore_instructions"),
    path(f"{PROJECT}/memory/purge", memory.erase_deleted_facts, name="erase_deleted_facts"),
    path(f"{PROJECT}/memory/<fact_id>/restore", memory.restore_fact, name="restore_fact"),
    path(f"{PROJECT}/memory/extraction", memory.set_extraction, name="set_extraction"),
    path(f"{PROJECT}/memory/<fact_id>/delete", memory.delete_fact, name="delete_fact"),
    path(f"{PROJECT}/memory/<fact_id>/promote", memory.promote_fact, name="promote_fact"),
    path(MEMORY, memory.personal_memory, name="personal_memory"),
    path(f"{MEMORY}/extraction", memory.set_extraction, name="set_extraction"),
    path(f"{MEMORY}/purge", memory.erase_deleted_facts, name="erase_deleted_facts"),
    path(f"{MEMORY}/<fact_id>/restore", memory.restore_fact, name="restore_fact"),
    path(f"{MEMORY}/<fact_id>/delete", memory.delete_fact, name="delete_fact"),
]
