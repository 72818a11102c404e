"""A small HTTP server and client on 127.0.0.1, for fakes and proxies."""

import contextlib
import http.client
import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

HOST = "127.0.0.1"


@dataclass
class Request:
    method: str
    target: str
    headers: dict  # Names in lower case.
    body: bytes

    @property
    def path(self):
        return urlsplit(self.target).path

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.body) if self.body else None


@dataclass
class Response:
    status: int = 200
    body: bytes = b""
    headers: dict = field(default_factory=dict)

    @property
    def json(self):
        return json.loads(self.body)


def json_response(value, status=200, headers=None):
    headers = {"content-type": "application/json"} | (headers or {})
    return Response(status, json.dumps(value).encode(), headers)


def connect(port, tls=None):
    """`tls` is an ssl.SSLContext, for a port that speaks it."""
    if tls:
        return http.client.HTTPSConnection(HOST, port, timeout=120, context=tls)
    return http.client.HTTPConnection(HOST, port, timeout=120)


def send(port, method, target, body=None, headers=None, tls=None):
    """A body that is neither bytes nor None is sent as JSON."""
    headers = headers or {}
    if body is not None and not isinstance(body, bytes):
        body, headers = json.dumps(body).encode(), {"content-type": "application/json"} | headers
    with contextlib.closing(connect(port, tls)) as link:
        link.request(method, target, body, headers)
        reply = link.getresponse()
        return Response(reply.status, reply.read(), {k.lower(): v for k, v in reply.getheaders()})


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(chunks)

    def handle(self):
        with contextlib.suppress(ConnectionError):  # Clients are killed on purpose.
            super().handle()

    def do_GET(self):
        headers = {name.lower(): value for name, value in self.headers.items()}
        response = self.server.answer(Request(self.command, self.path, headers, self.read_body()))
        if response is None:
            self.close_connection = True
            return
        self.send_response_only(response.status)
        for name, value in response.headers.items():
            if name not in ("content-length", "transfer-encoding", "connection"):
                self.send_header(name, value)
        self.send_header("Content-Length", str(len(response.body)))
        self.end_headers()
        self.wfile.write(response.body)

    do_POST = do_PATCH = do_PUT = do_DELETE = do_GET

    def log_message(self, *args):
        pass


class Server(ThreadingHTTPServer):
    """Calls `answer(request)` for a Response; None drops the connection instead."""

    def __init__(self, answer):
        super().__init__((HOST, 0), Handler)
        self.answer = answer
        self.port = self.server_port
        self.url = f"http://{HOST}:{self.port}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()
