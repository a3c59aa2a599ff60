from django.urls import path

from projects.pages import instructions, members, memory, project, versions

PROJECT = "workspace/projects/<project_id>"
MEMORY = "workspace/settings/memory"

urlpatterns = [
    path("workspace/new-project", project.new_project, name="new_project"),
    path(f"{PROJECT}/settings", project.project_settings, name="project_settings"),
    path(f"{PROJECT}/chat-search", project.set_chat_search, name="set_chat_search"),
    path(f"{PROJECT}/archive", project.set_archived, {"archived": True}, name="archive_project"),
    path(f"{PROJECT}/unarchive", project.set_archived, {"archived": False}, name="unarchive_project"),
    path(f"{PROJECT}/members/add", members.add, {"is_group": False}, name="add_member"),
    path(f"{PROJECT}/members/add-group", members.add, {"is_group": True}, name="add_group"),
    path(f"{PROJECT}/members/<int:membership_id>/role", members.set_role, name="set_role"),
    path(f"{PROJECT}/members/<int:membership_id>/remove", members.remove, name="remove_member"),
    path(f"{PROJECT}/leave", members.leave_project, name="leave_project"),
    path(f"{PROJECT}/hand-over", members.hand_over, name="hand_over"),
    path(f"{PROJECT}/activity", members.activity, name="activity"),
    path(f"{PROJECT}/instructions", instructions.instructions, name="instructions"),
    path(f"{PROJECT}/instructions/versions", versions.versions, name="instruction_versions"),
    path(f"{PROJECT}/instructions/restore", versions.restore_version, name="restore_instructions"),
    path(f"{PROJECT}/memory/add", memory.write_fact, name="add_fact"),
    path(f"{PROJECT}/memory/<fact_id>/edit", memory.write_fact, name="edit_fact"),
    path(f"{PROJECT}/memory/purge", memory.erase_deleted_facts, name="erase_deleted_facts"),
    path(f"{PROJECT}/memory/<fact_id>/restore", memory.restore_fact, name="restore_fact"),
    path(f"{PROJECT}/memory/extraction", memory.set_extraction, name="set_extraction"),
    path(f"{PROJECT}/memory/<fact_id>/delete", memory.delete_fact, name="delete_fact"),
    path(f"{PROJECT}/memory/<fact_id>/promote", memory.promote_fact, name="promote_fact"),
    path(f"{PROJECT}/memory/<fact_id>/accept", memory.accept_fact, name="accept_fact"),
    path(f"{PROJECT}/memory/<fact_id>/dismiss", memory.dismiss_fact, name="dismiss_fact"),
    path(MEMORY, memory.personal_memory, name="personal_memory"),
    path(f"{MEMORY}/extraction", memory.set_extraction, name="set_extraction"),
    path(f"{MEMORY}/add", memory.write_fact, name="add_fact"),
    path(f"{MEMORY}/<fact_id>/edit", memory.write_fact, name="edit_fact"),
    path(f"{MEMORY}/purge", memory.erase_deleted_facts, name="erase_deleted_facts"),
    path(f"{MEMORY}/<fact_id>/restore", memory.restore_fact, name="restore_fact"),
    path(f"{MEMORY}/<fact_id>/delete", memory.delete_fact, name="delete_fact"),
]
