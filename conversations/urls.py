from django.urls import path
from django.views.generic import RedirectView

from conversations.pages import actions, answers, attaching, chat, files, lists, project, stream, versions

CHAT = "workspace/chats/<thread_id>"
PROJECT = "workspace/projects/<project_id>"

urlpatterns = [
    path("", lists.home, name="home"),
    path("workspace", RedirectView.as_view(pattern_name="home")),
    path("workspace/sidebar", lists.set_sidebar_layout, name="sidebar_layout"),
    path("workspace/chats", lists.all_chats, name="chats"),
    path("workspace/new-chat", chat.start, name="start_chat"),
    path(CHAT, chat.page, name="chat"),
    path(f"{CHAT}/earlier/<int:before>", chat.earlier, name="earlier_turns"),
    path(f"{CHAT}/between/<int:seq>/<int:before>", chat.later, name="later_turns"),
    path(f"{CHAT}/news", chat.news, name="chat_news"),
    path(f"{CHAT}/steps/<int:seq>", chat.step, name="step"),
    path(f"{CHAT}/send", chat.send, name="send"),
    path(f"{CHAT}/retry", versions.retry, name="retry"),
    path(f"{CHAT}/edit", versions.edit, name="edit_message"),
    path(f"{CHAT}/regenerate", versions.regenerate, name="regenerate"),
    path(f"{CHAT}/version", versions.choose, name="choose_version"),
    path(f"{CHAT}/model", chat.set_model, name="choose_model"),
    path(f"{CHAT}/discard", chat.discard, name="discard_chat"),
    path(f"{CHAT}/stop", chat.stop, name="stop"),
    path(f"{CHAT}/runs/<run_id>", stream.answer, name="answer_stream"),
    path(f"{CHAT}/rename", actions.rename, name="rename_chat"),
    path(f"{CHAT}/flags", actions.set_flags, name="flag_chat"),
    path(f"{CHAT}/move", actions.move, name="move_chat"),
    path(f"{CHAT}/branch", actions.branch, name="branch_chat"),
    path(f"{CHAT}/compact", actions.compact, name="compact_chat"),
    path(f"{CHAT}/delete", actions.delete, name="delete_chat"),
    path(f"{CHAT}/answers/<int:last_seq>", answers.download, name="download_answer"),
    path(f"{CHAT}/waiting", files.waiting, name="waiting_files"),
    path(f"{CHAT}/files/<file_id>", files.preview, name="chat_file"),
    path(f"{CHAT}/files/<file_id>/remove", files.remove, name="remove_upload"),
    path(f"{CHAT}/files/<file_id>/read-again", files.read_again, name="read_file_again"),
    path(f"{CHAT}/files/<file_id>/read-as", files.read_as, name="read_file_as"),
    path(f"{CHAT}/files/<file_id>/read-tables", files.read_tables, name="read_file_tables"),
    path(f"{CHAT}/files/<file_id>/save", files.save_to_project, name="save_file"),
    path(f"{CHAT}/files/<file_id>/save-button", files.save_button, name="save_button"),
    path(PROJECT, project.chats_tab, name="project"),
    path(f"{PROJECT}/context", project.context_tab, name="project_context"),
    path(f"{PROJECT}/chat-files", files.browser, name="chat_files"),
    path(f"{PROJECT}/attach", attaching.attach_selection, name="attach_selection"),
    path(f"{PROJECT}/documents/<document_id>/attach", attaching.attach_document, name="attach_document"),
]
