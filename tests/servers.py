"""A real installation: `manage.py serve` in a process of its own, with its task cluster."""

import os
import re
import socket
import subprocess
import sys
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx
import psycopg

from tests.client import Api, eventually

MANAGE = [sys.executable, str(Path(__file__).resolve().parent.parent / "manage.py")]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def fresh_backends():
    """Variables for an empty database and storage prefix on the servers that DEERFLOW_TEST_* name, if any."""
    variables, name = {}, f"test_{uuid.uuid4().hex}"
    if url := os.environ.get("DEERFLOW_TEST_DATABASE_URL"):
        with psycopg.connect(url, autocommit=True) as server:
            server.execute(f"CREATE DATABASE {name}")
        variables["DEERFLOW_DATABASE_URL"] = urlsplit(url)._replace(path=f"/{name}").geturl()
    if url := os.environ.get("DEERFLOW_TEST_STORAGE_URL"):
        variables["DEERFLOW_STORAGE_URL"] = f"{url}/{name}"
    return variables


class Installation:
    def __init__(self, folder, *, model=None, backends=None, command=MANAGE, **variables):
        self.folder, self.command, self.process = Path(folder), command, None
        self.folder.mkdir(parents=True, exist_ok=True)
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = self.folder / "serve.log"
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("DEERFLOW_", "DJANGO_"))}
        self.env |= {"DEERFLOW_DATA_DIR": str(self.folder), **(fresh_backends() if backends is None else backends)}
        self.env |= {"DEERFLOW_MODEL__BASE_URL": model.url, "DEERFLOW_MODEL__NAME": "scripted"} if model else {}
        self.env |= variables

    def __enter__(self):
        return self.start()

    def __exit__(self, *failure):
        self.stop()

    def start(self, *flags):
        command = [*self.command, "serve", "--port", str(self.port), *flags]
        with self.log.open("a") as log:
            self.process = subprocess.Popen(command, env=self.env, cwd=self.folder, stdout=log, stderr=log)
        if "tasks" not in flags:
            eventually(self.is_healthy, seconds=90)
        return self

    def is_healthy(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/health", trust_env=False, verify=False).status_code == 200

    def stop(self):
        if self.process:
            self.process.terminate()
            self.process.wait(30)

    def kill(self):
        self.process.kill()
        self.process.wait(30)

    def manage(self, *arguments, check=True):
        done = subprocess.run(
            [*self.command, *arguments], env=self.env, cwd=self.folder, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def api(self, username="owner"):
        return Api(self.url, self.manage("create_token", username, "--create-user").stdout.split()[-1])

    def setup_link(self):
        return re.findall(r"http\S+/setup/\S+", self.log.read_text())[-1]
