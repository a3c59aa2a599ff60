from django.urls import path

from documents.pages import compare, dialogs, notes, shelf_tab, table_corrections, word_template
from documents.zips.cancelling import cancel_unpacking

SHELF = "workspace/projects/<project_id>/documents"

urlpatterns = [
    path("workspace/expect-upload", shelf_tab.expect_upload, name="expect_upload"),
    path("workspace/cancel-unpacking", cancel_unpacking, name="cancel_unpacking"),
    path("workspace/projects/<project_id>/word-template", word_template.choose, name="choose_word_template"),
    path(SHELF, shelf_tab.documents_tab, name="documents"),
    path(f"{SHELF}/progress", shelf_tab.reading_progress, name="reading_progress"),
    path(f"{SHELF}/summaries", shelf_tab.write_summaries, name="write_summaries"),
    path(f"{SHELF}/new-folder", dialogs.new_folder, name="new_folder"),
    path(f"{SHELF}/new-note", notes.new_note, name="new_note"),
    path(f"{SHELF}/preview-note", notes.preview, name="preview_note"),
    path(f"{SHELF}/rename-folder", dialogs.rename_folder, name="rename_folder"),
    path(f"{SHELF}/move", dialogs.move, name="move_selection"),
    path(f"{SHELF}/trash", dialogs.trash, name="trash_selection"),
    path(f"{SHELF}/download", dialogs.download, name="download_selection"),
    path(f"{SHELF}/compare", compare.compare_selection, name="compare_selection"),
    path(f"{SHELF}/<document_id>/compare", compare.compare_document, name="compare_document"),
    path(f"{SHELF}/<document_id>/rename", dialogs.rename, name="rename_document"),
    path(f"{SHELF}/<document_id>", shelf_tab.preview, name="document"),
    path(f"{SHELF}/<document_id>/menu", shelf_tab.menu, name="document_menu"),
    path(f"{SHELF}/<document_id>/edit", notes.edit, name="edit_document"),
    path(f"{SHELF}/<document_id>/read-again", shelf_tab.read_again, name="read_again"),
    path(f"{SHELF}/<document_id>/read-as", shelf_tab.read_as, name="read_as"),
    path(f"{SHELF}/<document_id>/read-tables", table_corrections.read_tables, name="read_tables"),
    path(f"{SHELF}/<document_id>/trash", shelf_tab.move_to_trash, name="trash_document"),
]
