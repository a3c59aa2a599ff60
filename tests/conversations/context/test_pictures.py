import json

import pytest
from PIL import Image

from conversations.context.fitting import MAX_PICTURES
from tests import samples
from tests.conversations.talking import regenerate, roles, tool_names, use_tool
from tests.scripted_model import Refusal, call, citing, delta, pictures_in, says


@pytest.fixture(autouse=True)
def vision(model, configure):
    configure(model={"vision": True})


def plain(colour, size=(64, 64), **options):
    return samples.saved(Image.new("RGB", size, colour), **{"format": "PNG"} | options)


def send_picture(api, thread, name, content):
    api.add_file(thread, name, content)
    return api.ask(thread, "Look", name)


def greys(request):
    return [round(picture.convert("L").getpixel((0, 0)), -1) for picture in pictures_in(request)]


def test_a_photo_arrives_upright_scaled_and_without_its_notes_and_is_not_stored_again(api, model, thread):
    notes = Image.Exif()
    notes[0x0112], notes[0x010E] = 6, "at home"
    state = send_picture(api, thread, "photo.jpg", plain("red", (4000, 3000), format="JPEG", exif=notes, comment=b"x"))

    [seen] = pictures_in(model.requests[-1])
    assert seen.height > seen.width
    assert 1_000_000 < seen.width * seen.height <= 1_210_000
    assert not (seen.getexif() or "comment" in seen.info)
    assert "base64" not in json.dumps(state)
    api.ask(thread, "And the background?")
    assert len(pictures_in(model.requests[-1])) == 1


def test_without_vision_none_is_sent_not_even_from_before(api, model, project, configure):
    thread = api.new_thread(project)
    use_tool(api, model, thread, "view_page", document_id=api.upload(project, "chart.png", plain("red")))
    send_picture(api, thread, "a.png", plain("red"))
    assert len(pictures_in(model.requests[-1])) == 2

    configure(model={"vision": False})
    send_picture(api, thread, "b.png", plain("blue"))
    assert "image_url" not in json.dumps(model.requests[-1])
    assert not any(name.startswith("view_") for name in tool_names(model.requests[-1]))


def test_pages_follow_all_the_results_of_their_round_and_can_be_cited(api, pages, model, project):
    document, thread = api.upload(project, "a.pdf", samples.pdf(["", "Sales " * 12])), api.new_thread(project)
    viewing = [call("view_page", at, document_id=document, page=page) for at, page in enumerate([2, 1])]
    model.will([delta("tool_calls", tool_calls=viewing)], citing("Sales rose [{0}]."))
    api.ask(thread)

    assert roles(model.requests[-1])[-4:] == ["assistant", "tool", "tool", "user"]
    assert [page.convert("L").getextrema()[0] < 128 for page in pictures_in(model.requests[-1])] == [True, False]
    assert 'title="a.pdf, p. 2"' in pages.get(f"/workspace/chats/{thread}").text
    exported = api.get(f"/api/projects/{project}/export").content
    assert api.post("/api/projects/import", files={"file": ("p.zip", exported)}).status_code == 201


def test_a_page_of_the_chats_own_pdf_can_be_seen(api, model, thread):
    api.add_file(thread, "a.pdf", samples.pdf(["One", "Two"]))
    assert use_tool(api, model, thread, "view_conversation_file", name="a.pdf", page=2)["page"] == 2
    assert len(pictures_in(model.requests[-1])) == 1


@pytest.mark.parametrize(
    ("name", "content", "page", "named"),
    [
        ("a.pdf", samples.pdf(["One"]), 2, "no page 2"),
        ("a.pdf", samples.pdf(["One"]), 0, "no page 0"),
        ("a.png", plain("red"), 2, "no page 2"),
        ("a.pdf", samples.pdf(["One"], password="x"), 1, "password"),
        ("a.txt", "Text", 1, "Only a PDF or a picture"),
    ],
    ids=["past the end", "zero", "of a picture", "locked", "text"],
)
def test_what_cannot_be_viewed_is_explained(api, model, project, name, content, page, named):
    document = api.upload(project, name, content)
    assert named in use_tool(api, model, api.new_thread(project), "view_page", document_id=document, page=page)["error"]


def test_a_trashed_or_foreign_document_is_not_shown(api, model, project):
    document, thread = api.upload(project, "a.png", plain("red")), api.new_thread(project)
    assert (
        "unknown" in use_tool(api, model, api.new_thread(api.new_project()), "view_page", document_id=document)["error"]
    )
    use_tool(api, model, thread, "view_page", document_id=document)
    api.trash(project, document)
    api.ask(thread)
    assert not pictures_in(model.requests[-1])


def test_a_damaged_picture_is_named_and_the_answer_goes_on(api, model, thread):
    assert "__error__" not in send_picture(api, thread, "a.png", plain("red")[:40])
    assert "a.png cannot be shown" in json.dumps(model.last_messages[-1])


def test_old_pictures_go_before_any_text_does(api, model, project, configure):
    configure(model={"context_tokens": 12_000})
    thread = api.new_thread(project)
    use_tool(api, model, thread, "read_project_document", document_id=api.upload(project, "a.txt", "word " * 600))
    for grey in range(10, 70, 10):
        send_picture(api, thread, f"{grey}.png", plain((grey,) * 3))

    assert greys(model.requests[-1]) == [40, 50, 60]
    assert model.last_result["returned_chars"] == 3000
    assert "10.png is not shown" in json.dumps(model.last_messages)
    assert not model.background_requests


def test_a_request_holds_only_so_many(api, model, thread, configure):
    configure(model={"context_tokens": 1_000_000})
    for grey in range(10, 110, 10):
        send_picture(api, thread, f"{grey}.png", plain((grey,) * 3))
    assert greys(model.requests[-1]) == list(range(10, 110, 10))[-MAX_PICTURES:]


def test_a_picture_survives_the_rewrite_for_strict_roles(api, model, project):
    model.will(Refusal(400, "Conversation roles must alternate"), says("Red."))
    send_picture(api, api.new_thread(project), "a.png", plain("red"))
    assert roles(model.requests[-1]) == ["system", "user"]
    assert len(pictures_in(model.requests[-1])) == 1


def test_an_answer_says_when_its_model_missed_a_picture(api, pages, thread, second_model):
    def notices():
        return pages.get(f"/workspace/chats/{thread}").text.count("Other cannot see pictures")

    send_picture(api, thread, "a.png", plain("red"))
    answer = api.ask(thread, "And the background?")["messages"][-1]
    assert notices() == 0
    regenerate(api, thread, answer, model="Other")
    api.ask(thread, "Something else")
    assert notices() == 1
    send_picture(api, thread, "b.png", plain("blue"))
    assert notices() == 2
