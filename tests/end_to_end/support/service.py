"""`regraft serve` on loopback, with a site file for one forge."""

import contextlib
import json
import os
import signal
import sqlite3

from support.loopback import HOST, send
from support.sandbox import REGRAFT, need_program, wait_until

# Passes unless some file says BROKEN. A commit with a file `hold` runs until it is stopped.
PROJECT = {
    ".regraft.toml": (
        '[platform.cpu]\n[suite.check]\nkind = "command"\nreport = false\nrun = "sh check.sh"\n'
    ),
    "check.sh": "[ ! -e hold ] || sleep 100\n! grep BROKEN *.txt\n",
    "value.txt": "one\n",
}
PASSED = {"regraft": "success", "regraft/cpu": "success"}  # The statuses of its green commit.


class Service:
    """`forge` is a FakeGithub or a GiteaRepo, and `via` the port that stands for it: a proxy's."""

    def __init__(self, box, forge, via=None):
        self.box, self.forge = box, forge
        self.state = box.dir / "state"
        self.site = box.dir / "site.toml"
        self.port = 0  # The first start finds one, and restarts keep it.
        self.process = None
        self.logs = []
        self.env = {"FORGE_TOKEN": forge.token, "HOOK_SECRET": forge.secret}
        root = f"http://{HOST}:{via or forge.port}"
        # These become the site file at each start.
        self.top = {"state_dir": str(self.state)}
        self.jenkins = None
        self.settings = {"public_url": "https://ci.example.com"}
        self.repo = {
            "name": forge.name,
            "forge": forge.kind,
            "api_url": root + forge.api_path,
            "token_env": "FORGE_TOKEN",
            "webhook_secret_env": "HOOK_SECRET",
            "release_branches": ["rel", "release/*"],
            "watch": [],
            "write_interval": "1ms",
        }
        self.runner = {"name": "here", "sandbox": False, "slots": 2}
        self.more = ""  # Further tables, as text.

    def sign_in_as_app(self):
        """In place of the token, which the fake GitHub then refuses."""
        openssl, api = need_program("openssl"), self.forge.api
        self.box.run(openssl, "genrsa", "-traditional", "-out", "app.pem", "2048").expect()
        self.box.run(openssl, "rsa", "-in", "app.pem", "-pubout", "-out", "app.pub").expect()
        api.app_public_key, api.tokens, self.forge.login = "app.pub", set(), "regraft[bot]"
        del self.repo["token_env"]
        self.repo |= {"app_id": 77, "app_key_file": "app.pem"}

    def write_site(self):
        tables = {"": self.top, "[service]": self.settings, "[[repo]]": self.repo}
        for heading, keys in (("[[runner]]", self.runner), ("[[jenkins]]", self.jenkins)):
            tables |= {heading: keys} if keys else {}
        lines = []
        for heading, keys in tables.items():
            lines += [heading, *(f"{key} = {json.dumps(value)}" for key, value in keys.items())]
        return self.box.write(self.site, "\n".join(lines) + "\n" + self.more)

    def regraft(self, *args):
        """Another command, on the same site."""
        return self.box.regraft("--site", self.write_site(), *args, env=self.env)

    def start(self):
        """Returns once it listens, or has been killed."""
        argv = ("--site", self.write_site(), "serve", "--listen", f"{HOST}:{self.port}")
        return self.start_as(REGRAFT, *argv)

    def start_as(self, *argv):
        self.process = self.box.start(*argv, env=self.env)
        self.logs.append(self.process.log)
        wait_until(lambda: not self.alive() or self.events("listening"), "the service to listen")
        assert self.process.returncode in (None, -signal.SIGKILL), self.process.log.read_text()
        for event in self.events("listening"):
            self.forge.hook_port = self.port = int(event["address"].rpartition(":")[2])
        return self

    def alive(self):
        return self.process.poll() is None

    def kill(self):
        """Only the service itself, as the kernel would: what it started lives on."""
        self.process.kill()

    def stop(self):
        os.kill(self.process.pid, signal.SIGTERM)
        return self.process.wait(120)

    def events(self, name, start=-1):
        """From the log of one start: by default the latest."""
        lines = self.logs[start].read_text().split("\n")[:-1]
        records = [json.loads(line) for line in lines if line.startswith("{")]
        return [record for record in records if record["event"] == name]

    def request(self, method, target, body=None, token=None, headers=None):
        headers = (headers or {}) | ({"Authorization": f"Bearer {token}"} if token else {})
        return send(self.port, method, target, body, headers)

    def get(self, target, token=None):
        response = self.request("GET", target, token=token)
        assert response.status == 200, response.body
        return response.json

    def token(self, name, *options):
        return self.regraft("token", "create", name, *options).json()["token"]

    def query(self, sql, file="regraft.db"):
        with contextlib.closing(sqlite3.connect(self.state / file, timeout=60)) as database:
            database.row_factory = sqlite3.Row
            return [dict(row) for row in database.execute(sql)]

    def change(self, sql):
        with contextlib.closing(sqlite3.connect(self.state / "regraft.db", timeout=60)) as database:
            database.execute(sql)
            database.commit()

    def jobs(self, kind):
        return [job for job in self.query("SELECT * FROM jobs ORDER BY id") if job["kind"] == kind]

    def runs(self):
        return self.query("SELECT * FROM runs ORDER BY id")

    def is_idle(self):
        """It has caught up since it started, and nothing is unread, queued or running."""

        def activity():
            unread = "SELECT count(*) AS all_, count(body) AS unread FROM deliveries"
            return self.query(unread, "inbox.db")[0]

        def is_busy():
            return self.query("SELECT 1 FROM jobs WHERE state IN ('queued', 'running')")

        if is_busy():  # Most looks end here, and leave the processor to the service.
            return False
        caught_up = any(event["summary"].startswith("Ask") for event in self.events("job"))
        before = activity()
        return caught_up and not is_busy() and not before["unread"] and activity() == before

    def wait_for(self, condition, what, restarts=False):
        """With `restarts`, it is started again whenever it is found dead."""

        def holds():
            if restarts and not self.alive():
                self.start()
            assert restarts or self.alive(), self.process.log.read_text()
            return condition()

        try:
            return wait_until(holds, what, 600 if restarts else 120)
        except AssertionError:
            print(self.process.log.read_text()[-6000:])
            raise

    def settle(self):
        self.wait_for(self.is_idle, "the service to finish its work")
