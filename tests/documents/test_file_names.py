from urllib.parse import unquote

from tests.client import ok
from tests.documents.stored import WIDE, content, keys, row

KEPT = [
    "R&copy.txt",
    "会议\u3000记录.txt",
    "Screenshot 2026-01-05 at 9.41.00\u202fAM.png",
    "cafe\u0301 👩\u200d💻.txt",
    'a "quoted"; name=x.txt',
    "100%25 +#?.txt",
    ".staging",
    "console.txt",
    "x" * 251 + ".txt",
    "界" * 85,
]
REFUSED = [
    " ",
    ".",
    "..",
    "a\\b.txt",
    "a\0.txt",
    "CON",
    "nul.txt",
    "Com1.tar.gz",
    "a.",
    "x" * 252 + ".txt",
    "界" * 85 + "x",
]


def send_like_a_browser(api, project, name, data):
    part = f'Content-Disposition: form-data; name="file"; filename="{name.replace(chr(34), "%22")}"'
    body = f"--edge\r\n{part}\r\nContent-Type: text/plain\r\n\r\n{data}\r\n--edge--\r\n".encode()
    headers = {"Content-Type": "multipart/form-data; boundary=edge"}
    return api.post(f"/api/projects/{project}/documents", content=body, headers=headers)


def test_names_come_back_exactly_as_sent(api, project):
    for name in KEPT:
        for response in (
            send_like_a_browser(api, project, name, name),
            api.send_file(project, "upload", f"{name} again", name=name),
        ):
            document = ok(response, 201)["document"]
            disposition = content(api, project, document["id"], download=True).headers["Content-Disposition"]
            assert document["name"] == unquote(disposition.removeprefix("attachment; filename*=UTF-8''")) == name
            assert row(document["id"]).key.endswith(f"/original/{name}")
            assert row(document["id"]).key in keys()


def test_unusable_names_are_refused_before_anything_is_stored(api, project):
    for name in REFUSED:
        assert "name" in ok(send_like_a_browser(api, project, name, "text"), 400)["detail"], name
    for name in [*REFUSED, "../a.txt", "a/b.txt"]:
        assert "name" in ok(api.send_file(project, "fine.txt", "text", name=name), 400)["detail"], name
    assert (api.shelf(project), keys()) == ([], set())


def test_a_name_is_trimmed_and_defaults_to_the_uploads_basename(api, project):
    assert ok(api.send_file(project, "a.txt", "1", name="  b.txt "), 201)["document"]["name"] == "b.txt"
    assert ok(api.send_file(project, "reports/a.txt", "2", name=""), 201)["document"]["name"] == "a.txt"


def test_a_line_break_in_a_name_cannot_add_a_header(api, project):
    document = api.upload(project, "a\r\nSet-Cookie: x=1.txt")

    response = content(api, project, document)

    assert (response.status_code, response.headers.get("Set-Cookie")) == (200, None)


def test_the_longest_name_leaves_room_for_its_text(api, project):
    document = api.upload(project, "x" * 251 + ".txt", WIDE)

    assert ok(api.text(project, document))["content"] == "The launch is in May."
    assert max(len(part.encode()) for key in keys() for part in key.split("/")) == 255
