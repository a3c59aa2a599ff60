import io
import re
import zipfile

import docx
import pypdfium2
from lxml import etree
from pypdfium2 import raw

OUTPUTS = "/mnt/user-data/outputs"


def stored(api, thread, name):
    response = api.get(f"/api/threads/{thread}/artifacts{OUTPUTS}/{name}")
    assert response.status_code == 200
    return response.content


def written(api, thread):
    return [path.removeprefix(f"{OUTPUTS}/") for path in api.thread(thread)["values"]["artifacts"]]


def paragraphs(data):
    return [paragraph.text for paragraph in docx.Document(io.BytesIO(data)).paragraphs]


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as package:
        return {name: package.read(name) for name in package.namelist()}


def footnotes(data):
    notes = etree.fromstring(parts(data)["word/footnotes.xml"])
    return [text for note in notes if (text := "".join(note.itertext()).strip())]


def footnote_links(data):
    return [link.get("Target") for link in etree.fromstring(parts(data)["word/_rels/footnotes.xml.rels"])]


def pdf_text(data):
    with pypdfium2.PdfDocument(data) as pdf:
        return " ".join(word for page in pdf for word in page.get_textpage().get_text_range().split())


def pdf_links(data):
    return list(dict.fromkeys(link.decode() for link in re.findall(rb"/URI ?\((.*?)\)", data)))


def pdf_photos(data):
    with pypdfium2.PdfDocument(data) as pdf:
        return [each.get_px_size() for page in pdf for each in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE])]
