"""The service behind a real nginx, with the example of docs/service.md."""

import base64
import random
import re
import socket
import ssl
from urllib.parse import urlencode

import pytest
from support.browsing import Browser
from support.loopback import HOST, Server, send
from support.reports import commit, counts, junit
from support.sandbox import ROOT, need_program, wait_until
from support.signing_in import SITE, allow_sign_in, forge_button

NAME = SITE.removeprefix("https://")
# What Debian's nginx.conf is to the example, kept inside the box.
AROUND = """daemon off; master_process off; pid nginx.pid; error_log stderr; events {}
http {
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy; fastcgi_temp_path fastcgi;
    uwsgi_temp_path uwsgi; scgi_temp_path scgi;
    include example.conf;
}
"""


class Nginx:
    """Only the example's addresses and its certificate's folder are changed."""

    def __init__(self, box, service_port):
        box.run(
            *(need_program("openssl"), "req", "-x509", "-nodes", "-subj", f"/CN={NAME}"),
            *("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"),
            *("-addext", f"subjectAltName=DNS:{NAME},IP:{HOST}"),
            *("-keyout", "privkey.pem", "-out", "fullchain.pem"),
        ).expect()
        self.certificate = box.dir / "fullchain.pem"
        self.tls = ssl.create_default_context(cafile=self.certificate)
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]
        page = (ROOT / "docs/service.md").read_text()
        [example] = re.findall(r"^```nginx\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
        for theirs, ours in (
            ("listen 443", f"listen {HOST}:{self.port}"),
            ("127.0.0.1:8080", f"{HOST}:{service_port}"),
            ("regraft.example.com", NAME),
            ("/etc/ssl/regraft", str(box.dir)),
        ):
            assert theirs in example
            example = example.replace(theirs, ours)
        box.write("example.conf", example)
        settings = box.write("nginx.conf", AROUND)
        nginx = box.start(need_program("nginx"), "-e", "stderr", "-p", box.dir, "-c", settings)
        wait_until(lambda: nginx.poll() is not None or (box.dir / "nginx.pid").exists(), "nginx")
        assert nginx.poll() is None, nginx.log.read_text()

    def send(self, method, target, body=None, headers=None):
        return send(self.port, method, target, body, (headers or {}) | {"host": NAME}, self.tls)

    def browser(self):
        return Browser({NAME: self.port}, self.tls)


@pytest.fixture
def nginx(box, hub, site):
    """The forge's webhooks come through it too."""
    site.settings["read_needs_token"] = True
    allow_sign_in(site).start().settle()
    site.oauth.login = "maintainer"
    proxy = Nginx(box, site.port)
    sender = Server(lambda r: proxy.send(r.method, r.target, r.body, r.headers))
    box.cleanups.append(sender.close)
    hub.hook_port = sender.port
    return proxy


def test_a_webhook_leads_to_a_verdict_that_is_waived_in_a_browser(hub, site, nginx):
    assert hub.deliver("push", {"ref": "refs/tags/v1", "padding": "x" * 24 * 2**20}) == 202
    pull = hub.propose("Break it", {"value.txt": "BROKEN\n"}, base="rel")
    site.settle()
    assert hub.states(pull.sha)["regraft"] == "failure"

    browser = nginx.browser()
    link = hub.statuses[-1]["target_url"]
    assert browser.open(link).status == 401
    page = browser.click(forge_button(hub))
    assert (page.url, page.status) == (link, 200) and "regression" in page.text
    assert list(browser.cookies[nginx.port]) == ["__Host-regraft"]
    assert "script-src" in page.headers["Content-Security-Policy"]
    assert browser.open("/static/live.js").status == 200  # It follows work by fetching the page.

    browser.open(link)
    form = browser.click("Waive").forms["/do/waive"] | {"reason": "Meant"}
    assert browser.open("/do/waive", form, {"Origin": "https://example.org"}).status == 403
    assert "maintainer waived check" in browser.open("/do/waive", form).text
    site.settle()
    assert hub.states(pull.sha)["regraft"] == "success"
    browser.send("/sign-out")
    assert browser.open(link).status == 401


def test_the_longest_addresses_pass(hub, nginx):
    browser = nginx.browser()
    address = f"{SITE}/search?q=".ljust(len(SITE) + 4000, "x")
    browser.open(address)
    assert (browser.click(forge_button(hub)).status, browser.page.url) == (200, address)
    assert browser.open("/search?" + urlencode({"q": "錯" * 3000})).status == 200


def test_the_script_uploads_a_large_report(box, hub, site, nginx):
    noise = base64.b64encode(random.Random(1).randbytes(2 * 2**20)).decode()
    box.write("reports/a.xml", junit("a", ("b", "wrong")) + f"<!-- {noise} -->")
    token = site.token("ci", "--scope", "upload")
    env = {"SERVER": f"https://{HOST}:{nginx.port}", "TOKEN": token, "REPO": hub.name}
    env |= {"COMMIT": commit(1), "PLATFORM": "cuda"}
    env = {f"REGRAFT_{name}": value for name, value in env.items()}
    env["CURL_CA_BUNDLE"] = str(nginx.certificate)
    need_program("curl")
    reply = box.run(ROOT / "config/upload/upload.sh", "reports", env=env)
    assert reply.json()["counts"] == counts(1, 1)

    # The largest body reaches the service, and its refusal comes back.
    refusal = nginx.send("POST", "/api/v1/reports", bytes(128 * 2**20))
    assert refusal.status == 401 and "token" in refusal.json["error"]
