"""npm's oidc-provider on loopback. Install it with `npm ci --prefix tests/oidc_provider`."""

import json
import shutil
import subprocess
from contextlib import suppress
from pathlib import Path

import httpx
import pytest

from tests.client import eventually
from tests.servers import free_port

HERE = Path(__file__).parent
CLIENT_SECRET = "a-client-secret-for-the-tests"


class Provider:
    def __init__(self, folder, site_url):
        if not (shutil.which("node") and (HERE / "node_modules/oidc-provider").is_dir()):
            pytest.skip("Run: npm ci --prefix tests/oidc_provider")
        self.port, self.site_url = free_port(), site_url
        self.url = f"http://127.0.0.1:{self.port}"
        self.state_file, self.log = (folder / f"provider-{self.port}.{ending}" for ending in ("json", "log"))
        self.settings = {"issuer": self.url, "client_id": "deerflow", "client_secret": CLIENT_SECRET, "name": "Acme ID"}
        self.reset()

    def __enter__(self):
        arguments = [str(self.port), f"{self.site_url}/login/sso/callback", CLIENT_SECRET, self.state_file]
        with self.log.open("w") as log:
            self.process = subprocess.Popen(["node", HERE / "server.js", *arguments], stdout=log, stderr=log)
        eventually(self.is_up, seconds=60)
        return self

    def __exit__(self, *failure):
        self.process.kill()
        self.process.wait(30)

    def is_up(self):
        assert self.process.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/jwks", trust_env=False).status_code == 200

    def reset(self):
        self.state = {"people": {}, "overruled": {}}
        self.state_file.write_text(json.dumps(self.state))

    def knows(self, subject, **claims):
        self.state["people"][subject] = claims
        self.state_file.write_text(json.dumps(self.state))

    def overrule(self, path, answer):
        """Add these fields to its answers at `path`, or replace them with this text."""
        self.state["overruled"][path] = answer
        self.state_file.write_text(json.dumps(self.state))
