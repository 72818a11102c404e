"""A browser without scripts: it keeps cookies, follows links and redirects, and fills in forms."""

import contextlib
from html.parser import HTMLParser
from http.cookies import SimpleCookie
from urllib.parse import urlencode, urljoin, urlsplit

from support.loopback import HOST, connect


class View(HTMLParser):
    """`links` maps a link's label to its address, and `forms` an action to its fields."""

    def __init__(self, url, response):
        super().__init__()
        self.url, self.status, self.headers = url, response.status, response.headers
        self.path = urlsplit(url).path
        self.links, self.forms, self._words, self._link, self._form = {}, {}, [], None, {}
        self.feed(response.read().decode())
        self.text = " ".join(self._words)

    def handle_starttag(self, tag, attrs):
        given = dict(attrs)
        if tag == "a":
            self._link = given, len(self._words)
        elif tag == "form":
            self._form = self.forms[given.get("action")] = {}
        elif tag == "input" and "checked" in given:
            self._form[given["name"]] = given.get("value", "on")
        elif tag == "input" and given.get("type") not in ("radio", "checkbox"):
            self._form[given.get("name")] = given.get("value", "")

    def handle_endtag(self, tag):
        if tag == "a" and self._link:
            given, start = self._link
            label = given.get("aria-label") or " ".join(self._words[start:])
            self.links.setdefault(label, given.get("href"))

    def handle_data(self, data):
        self._words += data.split()


class Browser:
    """`ports` maps a host name to the port on loopback that stands for it. Those speak `tls`."""

    def __init__(self, ports, tls=None):
        self.ports, self.tls = ports, tls
        self.cookies = {}  # By port.
        self.page = None

    def open(self, url, fields=None, headers=None, follow=True):
        url = urljoin(self.page.url if self.page else "", url)
        parts = urlsplit(url)
        port = parts.port if parts.hostname == HOST else self.ports[parts.hostname]
        jar = self.cookies.setdefault(port, {})
        sent = {"Host": parts.netloc, "Cookie": "; ".join(f"{k}={v}" for k, v in jar.items())}
        if fields is not None:
            sent["Content-Type"] = "application/x-www-form-urlencoded"
            sent["Origin"] = f"{parts.scheme}://{parts.netloc}"
        link = connect(port, None if parts.hostname == HOST else self.tls)
        with contextlib.closing(link):
            target = parts.path + (f"?{parts.query}" if parts.query else "")
            method, body = ("GET", None) if fields is None else ("POST", urlencode(fields))
            link.request(method, target, body, sent | (headers or {}))
            self.page = View(url, link.getresponse())
        for header in self.page.headers.get_all("Set-Cookie", []):
            for name, cookie in SimpleCookie(header).items():
                jar[name] = cookie.value
                if cookie["max-age"] == "0":
                    del jar[name]
        if follow and "Location" in self.page.headers:
            return self.open(self.page.headers["Location"])
        return self.page

    def click(self, label, **options):
        assert label in self.page.links, self.page.text
        return self.open(self.page.links[label], **options)

    def send(self, action, **typed):
        assert action in self.page.forms, self.page.text
        return self.open(action, self.page.forms[action] | typed)

    def act(self, label, **typed):
        """Presses a button, and sends the form that it leads to."""
        return self.send(self.click(label).path, **typed)
