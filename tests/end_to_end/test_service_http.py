"""The HTTP server: starting, webhooks, limits and metrics."""

import contextlib
import hmac
import json
import re
import resource
import socket
import sqlite3
from pathlib import Path
from urllib.parse import urlencode

import pytest
from support.loopback import HOST, json_response
from support.sandbox import REGRAFT, UNDECIDED, wait_until


def deliver(service, body, secret=None, event="ping", path="/webhooks/github"):
    body = body if isinstance(body, bytes) else json.dumps(body).encode()
    digest = hmac.new((secret or service.forge.secret).encode(), body, "sha256").hexdigest()
    headers = {"X-GitHub-Event": event, "X-Hub-Signature-256": f"sha256={digest}"}
    if path.endswith("gitea"):
        headers = {"X-Gitea-Event": event, "X-Gitea-Signature": digest}
    return service.request("POST", path, body, headers=headers).status


def exchange(service, *parts):
    """Everything that the service says to these bytes, until it closes the connection."""
    with socket.create_connection((HOST, service.port), timeout=60) as link:
        for part in parts:
            link.sendall(part)
        return link.makefile("rb").read()


def stored(service):
    return len(service.query("SELECT id FROM deliveries", "inbox.db"))


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (lambda site: site.env.pop("HOOK_SECRET"), "HOOK_SECRET is unset"),
        (lambda site: site.env.update(HOOK_SECRET=" \n"), "HOOK_SECRET is unset"),
        (lambda site: site.repo.pop("webhook_secret_env"), "no `webhook_secret_env`"),
        (lambda site: site.env.pop("FORGE_TOKEN"), "FORGE_TOKEN is unset"),
        (lambda site: site.repo.update(token_env=site.forge.token), "not its value"),
        (lambda site: site.repo.update(label_pattern="backport .*"), "label_pattern"),
        (lambda site: site.repo.update(pull_request_title="{nmae}"), "{nmae}"),
        (lambda site: site.settings.update(listen="8080"), "HOST:PORT"),
    ],
)
def test_it_refuses_to_start(site, change, named):
    site.settings["listen"] = f"{HOST}:0"
    change(site)
    reply = site.regraft("serve")
    assert named in reply.error()
    assert site.forge.token not in reply.out + reply.err


def test_a_second_service_is_refused(service):
    assert "another service" in service.regraft("serve", "--listen", f"{HOST}:0").error()
    assert "in use" in service.regraft("serve", "--listen", f"{HOST}:{service.port}").error(
        UNDECIDED
    )


def test_deliveries(hub, service):
    ours = {"repository": {"full_name": hub.name.upper()}}
    assert deliver(service, ours) == 202
    assert deliver(service, ours, path="/webhooks/gitea") == 202
    assert deliver(service, urlencode({"payload": json.dumps(ours)}).encode()) == 202
    assert deliver(service, json.dumps(ours).encode().ljust(25 << 20)) == 202
    assert deliver(service, {"zen": "An App's ping names no repository"}) == 202
    assert deliver(service, ours, secret="another") == 401
    assert deliver(service, {"repository": {"full_name": "some/other"}}) == 401
    for malformed in (b"", b"[]", b'{"a":', b'{"a":' + b"[" * 100000, b'{"a":"\xff"}'):
        assert deliver(service, malformed) == 400
    assert deliver(service, json.dumps(ours).encode().ljust((25 << 20) + 1)) == 413
    assert service.request("GET", "/webhooks/github").status == 405
    service.kill()
    assert stored(service) == 4


def test_a_delivery_is_stored_while_the_main_database_is_locked(hub, service):
    with contextlib.closing(sqlite3.connect(service.state / "regraft.db")) as writer:
        writer.execute("BEGIN IMMEDIATE")
        pull = hub.propose("Fix", {"value.txt": "two\n"}, base="rel")
        assert stored(service) == 2
        service.kill()
    hub.api.fault("GET", "/pulls$", lambda act: json_response([]))  # Catching up finds nothing.
    service.start().settle()
    assert hub.states(pull.sha)["regraft"] == "success"


def test_bad_and_unusual_requests(service):
    close = b"Connection: close\r\n\r\n"
    post = b"POST /webhooks/github HTTP/1.1\r\n"
    assert exchange(service, b"nonsense\r\n\r\n", close).startswith(b"HTTP/1.1 400 ")
    assert exchange(service, b"GET / HTTP/1.1\r\nX: " + b"x" * 40000 + b"\r\n\r\n").startswith(
        b"HTTP/1.1 431 "
    )
    assert exchange(service, post, b"Content-Length: 99999999999\r\n\r\n").startswith(
        b"HTTP/1.1 413 "
    )
    assert exchange(service, post, b"Transfer-Encoding: chunked\r\n\r\nzz\r\n").startswith(
        b"HTTP/1.1 400 "
    )
    assert exchange(service, b"HEAD /healthz HTTP/1.1\r\n", close).endswith(b"\r\n\r\n")
    twice = exchange(service, b"GET /healthz HTTP/1.1\r\n\r\nGET /metrics HTTP/1.1\r\n" + close)
    assert twice.count(b"HTTP/1.1 200 ") == 2
    waits = exchange(service, post, b"Expect: 100-continue\r\nContent-Length: 2\r\n", close, b"{}")
    assert re.findall(rb"HTTP/1.1 (\d+)", waits) == [b"100", b"401"]


def test_idle_connections_time_out_and_make_room(site):
    site.settings |= {"max_connections": 5, "idle_timeout": "2s"}
    site.start()
    with contextlib.ExitStack() as stack:
        links = [
            stack.enter_context(socket.create_connection((HOST, site.port), 60)) for _ in range(20)
        ]
        links[-1].sendall(b"POST /webhooks/github HTTP/1.1\r\nContent-Length: 9\r\n\r\n{")
        assert site.get("/healthz") == {"status": "ok"}
        assert [link.recv(1) for link in links] == [b""] * 20


@pytest.mark.unsanitized
def test_unsigned_bodies_cannot_exhaust_memory(hub, service):
    def megabytes(name):
        status = Path(f"/proc/{service.process.pid}/status").read_text()
        return int(re.search(rf"{name}:\s+(\d+)", status)[1]) >> 10

    cap = (megabytes("VmSize") + 1024) << 20
    resource.prlimit(service.process.pid, resource.RLIMIT_AS, (cap, cap))
    before = megabytes("VmHWM")
    claim = b"POST /webhooks/github HTTP/1.1\r\nContent-Length: %d\r\n\r\n" % (25 << 20)
    with contextlib.ExitStack() as stack:
        links = [
            stack.enter_context(socket.create_connection((HOST, service.port), 60))
            for _ in range(300)
        ]
        for link in links:
            link.sendall(claim)
        for link in links[:16]:
            with contextlib.suppress(ConnectionError):
                link.sendall(bytes(24 << 20))
        assert deliver(service, {"repository": {"full_name": hub.name}}) == 202
        assert b'responses_total{status="503"}' in service.request("GET", "/metrics").body
    assert megabytes("VmHWM") - before < 400


def test_a_loopback_dashboard_answers_only_to_expected_names(service):
    hosts = ("localhost:1", "[::1]:1", "CI.example.com", "rebound.example.org")
    statuses = [service.request("GET", "/api/v1/jobs", headers={"Host": h}).status for h in hosts]
    assert statuses == [200, 200, 200, 421]


@pytest.mark.parametrize(
    ("host", "needs_token", "warns"),
    [("0.0.0.0", False, True), ("0.0.0.0", True, False), (HOST, False, False)],
)
def test_it_warns_when_anybody_can_read(box, host, needs_token, warns):
    site = box.write("site.toml", f"[service]\nread_needs_token = {json.dumps(needs_token)}\n")
    process = box.start(REGRAFT, "--site", site, "--db", "a.db", "serve", "--listen", f"{host}:0")
    wait_until(lambda: "The dashboard is at" in process.log.read_text(), "the service")
    assert ('"event":"open_to_all"' in process.log.read_text()) == warns


def test_metrics(hub, service):
    deliver(service, {"repository": {"full_name": hub.name}})
    deliver(service, {}, secret="another")
    lines = service.request("GET", "/metrics").body.decode().splitlines()
    values = dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
    assert all(re.fullmatch(r'regraft_\w+(\{(\w+="[^"]*",?)+\})?', name) for name in values)
    assert values['regraft_deliveries_total{result="stored"}'] == "1"
    assert values['regraft_http_responses_total{status="401"}'] == "1"
    assert values['regraft_jobs{kind="catch_up",state="done"}'] == "1"
    assert values["regraft_http_request_duration_seconds_count"] == "2"
