import base64
import io
import socket

import pytest
from django.urls import reverse
from PIL import Image

from tests import samples

RED, WHITE = (255, 0, 0), (255, 255, 255)


def svg(inside, size='width="400" height="200"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" xmlns:x="http://www.w3.org/1999/xlink" {size}>{inside}</svg>'


def opened(response):
    assert response.headers["Content-Type"] == "image/png", response.text
    return Image.open(io.BytesIO(response.content)).convert("RGB")


@pytest.fixture
def as_png(api, project):
    def download(content, name="a.svg"):
        return api.get(f"/api/projects/{project}/documents/{api.upload(project, name, content)}/content?as=png")

    return download


def test_an_svg_downloads_as_png_from_a_chat_the_shelf_and_the_trash(api, pages, project, thread):
    content = svg('<rect width="200" height="200" fill="red"/>')
    document = api.upload(project, "销售.svg", content)
    responses = [
        api.get(f"{api.add_file(thread, '销售.svg', content)['artifact_url']}?download=true&as=png"),
        api.get(f"/api/projects/{project}/documents/{document}/content?download=true&as=png"),
    ]
    api.trash(project, document)
    responses.append(pages.get(reverse("trashed_content", args=[document]), {"download": "true", "as": "png"}))

    for response in responses:
        image = opened(response)
        assert (image.size, image.getpixel((9, 9)), image.getpixel((790, 9))) == ((800, 400), RED, WHITE)
        assert response.headers["Content-Disposition"] == "attachment; filename*=UTF-8''%E9%94%80%E5%94%AE.png"


def test_text_is_drawn_whatever_font_it_asks_for(as_png):
    for text in ("Sales", "销售"):
        assert len(opened(as_png(svg(f'<text y="50" font-family="Nowhere">{text}</text>'))).getcolors()) > 1


def test_a_huge_svg_is_scaled_down(as_png):
    assert opened(as_png(svg("", 'width="1000000" height="10000"'))).size == (4000, 40)


def test_it_shows_its_own_pictures_and_no_file_of_the_server(as_png, tmp_path):
    red = samples.saved(Image.new("RGB", (9, 9), RED), format="PNG")
    (path := tmp_path / "red.png").write_bytes(red)
    image = '<image width="200" height="200" {}="{}"/>'.format
    nested = base64.b64encode(svg(image("href", path)).encode()).decode()
    addresses = [path, path.as_uri(), f"{'../' * 9}{path}", f"data:image/svg+xml;base64,{nested}"]
    linked = "".join(image(name, address) for name in ("href", "x:href") for address in addresses)

    assert opened(as_png(svg(linked))).getcolors() == [(800 * 400, WHITE)]
    own = image("href", f"data:image/png;base64,{base64.b64encode(red).decode()}")
    assert opened(as_png(svg(own))).getpixel((99, 99)) == RED


def test_it_fetches_nothing(as_png):
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/a"
        inside = f'<style>@import url({url});</style><image href="{url}" width="9" height="9"/><use href="{url}#a"/>'
        opened(as_png(f'<!DOCTYPE svg SYSTEM "{url}">{svg(inside)}'))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_an_entity_cannot_name_a_file(as_png, tmp_path):
    (path := tmp_path / "words.txt").write_text("Words")
    assert as_png(f'<!DOCTYPE svg [<!ENTITY a SYSTEM "{path.as_uri()}">]>{svg("<text>&a;</text>")}').status_code == 422


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("a.txt", svg(""), "Only an SVG"),
        ("a.svg", "<svg", "not a picture"),
        ("a.svg", "<html/>", "not a picture"),
        ("a.svg", svg("", 'width="0" height="0"'), "not a picture"),
        ("a.svg", svg("<text>\u0378</text>"), "U+0378"),
    ],
)
def test_what_cannot_be_drawn_is_refused(as_png, name, content, reason):
    response = as_png(content, name)
    assert (response.status_code, reason in response.text) == (422, True)
