"""The same work, asked of this product and of Open WebUI. Each method checks that the work was really done."""

import json
import os
import subprocess
import time

from tests.client import Api, eventually, message, ok
from tests.servers import Installation


def seconds_to_first_word(client, path, body):
    start, waited = time.perf_counter(), None
    with client.stream("POST", path, json=body) as response:
        for line in response.iter_lines():
            if waited is None and "Done." in line:
                waited = time.perf_counter() - start
    assert waited, "the answer never came"
    return waited


class Ours(Installation):
    def __init__(self, folder, model, *, remembers=False):
        # The peer is asked for neither summaries nor memories, so it makes no background calls either.
        quiet = {"DEERFLOW_PROJECTS__SUMMARIES_ENABLED": "false", "DEERFLOW_MEMORY__QUIET_SECONDS": "3600"}
        quiet |= {"DEERFLOW_MEMORY__QUIET_SECONDS": "0"} if remembers else {}
        super().__init__(folder, model=model, DEERFLOW_MODEL__CONCURRENT_CALLS="8", **quiet)

    def log_in(self):
        self.client = self.api()

    def new_shelf(self, name):
        return self.client.new_project(name, instructions="Answer briefly.")

    def store(self, shelf, name, content):
        """Returns once the file can be read and found."""
        assert ok(self.client.send_file(shelf, name, content), 201)["document"]["text_status"] == "ready"

    def store_and_read(self, shelf, name, content, last_marker):
        document = self.client.upload(shelf, name, content)
        text = ok(self.client.text(shelf, document, limit=20_000))
        if text["truncated"]:
            text = ok(self.client.text(shelf, document, offset=text["total_chars"] - 8000))
        assert last_marker in text["content"]

    def list(self, shelf, count):
        assert len(ok(self.client.get(f"/api/projects/{shelf}/documents?limit={count}"))["documents"]) == count

    def search(self, shelf, word):
        assert len(self.client.search(shelf, word)["results"]) == 1

    def chat_in(self, shelf):
        def first_word():
            path = f"/api/threads/{self.client.new_thread(shelf)}/runs/stream"
            return seconds_to_first_word(self.client, path, message("Who pays?") | {"stream_mode": "messages-tuple"})

        return first_word


class OpenWebUI(Installation):
    """In its fastest mode, without embeddings, and with everything that would reach another host turned off."""

    def __init__(self, folder, model, executable):
        super().__init__(folder, backends={}, command=[executable])
        off = ["OLLAMA_API", "VERSION_UPDATE_CHECK", "COMMUNITY_SHARING", "OTEL", "CODE_EXECUTION", "CODE_INTERPRETER"]
        uses = ["", "RAG_", "IMAGES_", "IMAGES_EDIT_", "AUDIO_STT_", "AUDIO_TTS_", "AUDIO_REALTIME_"]
        on = ["OFFLINE_MODE", "DO_NOT_TRACK", "SCARF_NO_ANALYTICS", "BYPASS_EMBEDDING_AND_RETRIEVAL"]
        self.env |= {f"ENABLE_{name}": "false" for name in [*off, "PIP_INSTALL_FRONTMATTER_REQUIREMENTS"]}
        self.env |= {f"{use}OPENAI_API_BASE_URL": model.url for use in uses} | dict.fromkeys(on, "true")
        self.env |= {
            "DATA_DIR": str(folder),
            "WEBUI_SECRET_KEY": os.urandom(32).hex(),
            "OPENAI_API_KEY": "none",
            "OLLAMA_BASE_URL": model.url,
            "HF_HUB_OFFLINE": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "ANONYMIZED_TELEMETRY": "false",
        }

    def start(self):
        return super().start("--host", "127.0.0.1")

    def stop(self):
        try:
            super().stop()
        except subprocess.TimeoutExpired:
            self.kill()

    def log_in(self):
        account = {"name": "benchmark", "email": "benchmark@example.com", "password": "Benchmark-only-1"}
        self.client = Api(self.url, ok(Api(self.url).post("/api/v1/auths/signup", json=account))["token"])

    def new_shelf(self, name):
        return ok(self.client.post("/api/v1/knowledge/create", json={"name": name, "description": name}))["id"]

    def store(self, shelf, name, content):
        form = {"files": {"file": (name, content)}, "data": {"metadata": json.dumps({"knowledge_id": shelf})}}
        # A PDF is readable sooner when it is processed in the background, and a text file when it is not.
        query = {"process_in_background": name.endswith(".pdf")}
        return ok(self.client.post("/api/v1/files/", params=query, **form))["id"]

    def store_and_read(self, shelf, name, content, last_marker):
        path = f"/api/v1/files/{self.store(shelf, name, content)}/data/content"
        eventually(lambda: last_marker in (ok(self.client.get(path))["content"] or ""), seconds=120)

    def files(self, shelf, **query):
        return ok(self.client.get(f"/api/v1/knowledge/{shelf}/files", params=query))["items"]

    def list(self, shelf, count):
        assert len(self.files(shelf, limit=count)) == count

    def search(self, shelf, word):
        assert len(self.files(shelf, query=word, include_content=True)) == 1

    def chat_in(self, shelf):
        ok(self.client.get("/api/models"))
        project = {"system_prompt": "Answer briefly.", "files": [{"type": "collection", "id": shelf, "name": "Chat"}]}
        folder = ok(self.client.post("/api/v1/folders/", json={"name": "Chat", "data": project}))["id"]
        body = {"model": "scripted", "stream": True, "messages": [{"role": "user", "content": "Who pays?"}]}
        return lambda: seconds_to_first_word(self.client, "/api/chat/completions", body | {"folder_id": folder})
