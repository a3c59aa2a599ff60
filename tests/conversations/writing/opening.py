import io

import docx

OUTPUTS = "/mnt/user-data/outputs"


def stored(api, thread, name):
    response = api.get(f"/api/threads/{thread}/artifacts{OUTPUTS}/{name}")
    assert response.status_code == 200
    return response.content


def written(api, thread):
    return [path.removeprefix(f"{OUTPUTS}/") for path in api.thread(thread)["values"]["artifacts"]]


def paragraphs(data):
    return [paragraph.text for paragraph in docx.Document(io.BytesIO(data)).paragraphs]
