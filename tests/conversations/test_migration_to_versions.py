from datetime import timedelta

import pytest
from django.utils import timezone

from agent.reply import Reply
from conversations.models import Thread
from conversations.runs import messages
from tests.conversations.talking import choose, texts, versions
from tests.migrating import migrate


@pytest.fixture
def old_chat(owner):
    """From before there were versions: a stopped answer with its retry, and an upload before and after its run."""
    try:
        old = migrate(("conversations", "0005_tables")).get_app_config("conversations").get_model
        thread = old("Thread").objects.create(owner_id=owner.pk, last_seq=8)
        run = old("Run").objects.create(thread=thread, status="success", heartbeat_at=timezone.now())
        said = {
            2: messages.human("Hello", []),
            3: messages.ai(Reply("Half"), partial=True),
            6: messages.ai(Reply("Hi")),
        }
        for seq, event in said.items():
            content = event.content | {"id": f"m-{seq}"}
            old("Event").objects.create(
                thread=thread, run=run, seq=seq, event_type=event.event_type, category="message", content=content
            )
        old("Event").objects.create(
            thread=thread, run=run, seq=7, event_type="run.end", category="lifecycle", content={"status": "success"}
        )
        for name, minutes in [("read.txt", -1), ("unsent.txt", 1)]:
            when = run.created_at + timedelta(minutes=minutes)
            old("ThreadFile").objects.create(
                owner_id=owner.pk,
                thread=thread,
                kind="upload",
                name=name,
                size_bytes=0,
                created_at=when,
                stored_relpath=name,
            )
    finally:
        migrate()
    return thread.pk


def test_an_old_chat_is_whole_and_can_get_versions(old_chat, api, pages, model):
    assert [file.name for file in Thread.objects.get().files_for_the_agent()] == ["read.txt"]
    assert [event.seq for event in Thread.objects.get().messages()] == [2, 3, 6]
    page = pages.get(f"/workspace/chats/{old_chat}").text
    assert "Unfinished, and tried again" in page
    assert "data-stream" not in page

    assert texts(api.ask(old_chat, "Good day", edit="m-2")) == ["Good day", "Done."]
    assert versions(api, old_chat) == [["Hello", "Good day"]]
    assert texts(choose(api, old_chat, {"id": "m-2"})) == ["Hello", "Half", "Hi"]
