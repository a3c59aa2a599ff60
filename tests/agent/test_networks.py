import socket
import socketserver
import ssl
import threading

import pytest
import trustme

from agent import network
from agent.catalog import model_for
from agent.client import list_models
from agent.errors import ModelError
from tests.conversations.talking import texts
from tests.scripted_model import Refusal, ScriptedModel

# Only the proxies below are ever given this name.
FAR_AWAY = "http://model.test/v1"


@pytest.fixture(autouse=True)
def environment(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    yield
    network.client_for.cache_clear()


@pytest.fixture
def socks_proxy(scripted_model):
    """Leads to the scripted model, whichever host it is asked for."""

    def pump(source, target):
        while data := source.recv(65536):
            target.sendall(data)

    class Handler(socketserver.BaseRequestHandler):
        def handle(self):
            self.request.recv(100)
            self.request.sendall(b"\5\0")
            server.asked_for.append(self.request.recv(300)[5:-2].decode())
            self.request.sendall(b"\5\0\0\1" + bytes(6))
            with socket.create_connection(scripted_model.server.server_address) as onward:
                threading.Thread(target=pump, args=[onward, self.request], daemon=True).start()
                pump(self.request, onward)

    server = socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handler)
    server.daemon_threads, server.asked_for, server.port = True, [], server.server_address[1]
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("scheme", ["socks5", "socks5h", "socks"])
def test_a_distant_model_is_reached_through_a_socks_proxy(
    api, model, thread, configure, socks_proxy, monkeypatch, scheme
):
    monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{socks_proxy.port}")
    configure(model={"base_url": FAR_AWAY})
    assert texts(api.ask(thread))[-1] == "Done."
    assert socks_proxy.asked_for == ["model.test"]


@pytest.mark.parametrize("scheme", ["http", "socks5", "socks4"])
def test_a_model_on_loopback_goes_through_no_proxy(api, model, thread, socks_proxy, monkeypatch, scheme):
    for name in ("ALL_PROXY", "HTTP_PROXY"):
        monkeypatch.setenv(name, f"{scheme}://127.0.0.1:{socks_proxy.port}")
    assert texts(api.ask(thread))[-1] == "Done."
    assert not socks_proxy.asked_for


def test_a_proxy_that_cannot_be_spoken_to_is_named(api, model, thread, configure, socks_proxy, monkeypatch):
    monkeypatch.setenv("ALL_PROXY", f"socks4://someone:secret@127.0.0.1:{socks_proxy.port}")
    configure(model={"base_url": FAR_AWAY})
    cause = api.ask(thread)["__error__"]["message"]
    assert "proxy" in cause
    assert "secret" not in cause


@pytest.mark.parametrize(
    ("host", "is_exempt"),
    [
        *(
            (host, True)
            for host in ("gpu.office.test:8000", "192.0.2.7", "localhost:11434", "[::1]:80", "llm.localhost")
        ),
        *((host, False) for host in ("model.test", "198.51.100.7", "localhost.model.test")),
    ],
)
def test_no_proxy_names_hosts_domains_and_ranges(monkeypatch, host, is_exempt):
    monkeypatch.setenv("ALL_PROXY", "socks5://proxy.test")
    monkeypatch.setenv("NO_PROXY", ".office.test, 192.0.2.0/24")
    assert (network.proxy_for(f"http://{host}/v1") is None) == is_exempt


def test_a_certificate_is_named_as_the_cause_until_its_authority_is_trusted(
    api, thread, configure, monkeypatch, tmp_path
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    server = ScriptedModel(context)
    configure(model={"base_url": server.url, "name": "scripted"})
    assert "certificate of 127.0.0.1" in api.ask(thread)["__error__"]["message"]

    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authority.pem"))
    network.client_for.cache_clear()
    assert texts(api.ask(thread))[-1] == "Done."
    server.close()


@pytest.mark.parametrize("endpoint", ["", "/", "/chat/completions", "//chat/completions"])
def test_an_azure_address_keeps_its_version(api, model, thread, configure, endpoint):
    deployment = model.url.replace("/v1", "/openai/deployments/ours")
    configure(model={"base_url": f"{deployment}{endpoint}?api-version=2024-10-21", "api_key": "azure-key"})
    assert texts(api.ask(thread))[-1] == "Done."
    assert model.paths == ["/openai/deployments/ours/chat/completions?api-version=2024-10-21"]
    assert model.headers[0]["api-key"] == "azure-key"


@pytest.mark.parametrize("status", [302, 307, 308])
def test_nothing_follows_a_redirect_to_another_origin(api, model, second_model, thread, configure, status):
    configure(model={"base_url": f"{model.url}?api-version=2024-10-21", "api_key": "azure-key"})
    elsewhere = Refusal(status, headers={"Location": f"{second_model.url}/models"})
    model.will(elsewhere)
    assert second_model.url.removesuffix("/v1") in api.ask(thread)["__error__"]["message"]

    # The list is asked for a second time with the key in Anthropic's header.
    model.pages["/v1/models"] = lambda headers: elsewhere if "x-api-key" in headers else Refusal(401)
    with pytest.raises(ModelError, match="redirects"):
        list_models(model_for())
    assert second_model.paths == []
