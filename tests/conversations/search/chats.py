from conversations import threads
from conversations.models import Event, Thread
from tests.scripted_model import calls, says


def chat(api, model, project, question, answer="Noted.", **written):
    """A chat of one turn. Each keyword is a Markdown file that the agent writes in it."""
    thread = api.new_thread(project)
    writing = [calls("write_output_file", name=f"{name}.md", content=text) for name, text in written.items()]
    model.will(*writing, says(answer))
    api.ask(thread, question)
    return thread


def stored_chat(owner, texts, *, project=None, title="Stored"):
    """As an earlier release left it: not indexed, and with nothing queued."""
    thread = threads.create_thread(owner, project_id=project)
    Event.objects.bulk_create(
        Event(
            thread=thread,
            seq=seq,
            category="message",
            event_type=Event.Type.HUMAN if seq % 2 else Event.Type.AI,
            content={"type": "human" if seq % 2 else "ai", "id": f"m{seq}", "content": text, "tool_calls": []},
        )
        for seq, text in enumerate(texts, 1)
    )
    Thread.objects.filter(pk=thread.pk).update(title=title, last_seq=len(texts))
    return thread.pk


def search(pages, q, **query):
    return pages.get("/workspace/chats", {"q": q, **query})


def found(pages, q, **query):
    return [thread.pk for thread in search(pages, q, **query).context["threads"]]


def seqs_found(pages, q):
    return [excerpt.message.seq for excerpts in search(pages, q).context["excerpts"].values() for excerpt in excerpts]
