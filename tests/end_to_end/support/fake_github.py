"""One repository on a stateful imitation of GitHub: what it holds, and what people do to it.

Its git data is a real bare repository. support/fake_github_api.py serves it over HTTP.
"""

import contextlib
import hmac
import itertools
import json
import threading
import time
import uuid
from dataclasses import dataclass, field

from support.fake_github_api import Api
from support.loopback import send

TELL = "<!-- regraft tell "


def timestamp(seconds=0):
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + seconds))


@dataclass
class Pull:
    number: int
    title: str
    body: str | None
    author: str
    base: str
    head: str
    head_repo: str
    sha: str = ""
    draft: bool = False
    commits: list = field(default_factory=list)
    labels: list = field(default_factory=list)
    events: list = field(default_factory=list)
    more: dict = field(default_factory=dict)  # Further fields of its JSON.
    merge_commit: str | None = None
    closed_at: str | None = None
    updated_at: str = field(default_factory=timestamp)


class FakeGithub:
    """`work` is a developer's clone, a support.repo.Repo; its branches are pushed at the start."""

    kind = "github"
    name = "example/project"
    id = 4242
    secret = "a webhook secret"
    token = "ghp_" + "t0ken" * 7
    login = "release-bot"

    def __init__(self, box, work):
        self.box, self.work = box, work
        self.root = box.dir / "github"
        self.bare = self.root / f"{self.name}.git"
        box.git("clone", "-q", "--bare", work.path, self.bare)
        self.former_names = []
        self.permissions = {"maintainer": "write", self.login: "write"}  # Others may read.
        self.pulls = {}
        self.issues = {}  # Each a Pull with no branches.
        self.comments = []
        self.statuses = []  # Each with the `sha` that it was posted for.
        self.check_runs = []
        self.hook_port = None  # Where webhooks go; None loses them.
        self.deliveries = []
        self.ids = itertools.count(1000)
        self.lock = threading.RLock()
        self._tips = self.branches()
        self.api = Api(self)
        self.port = self.api.port
        self.api_path = "/api/v3"
        self.clone_url = f"{self.api.url}/{self.name}.git"

    def git(self, *args, **options):
        return self.box.git("-C", self.bare, *args, **options)

    def branches(self):
        listing = self.git(
            "for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", "refs/heads"
        )
        return dict(line.split() for line in listing.splitlines())

    def rename(self, name):
        """Or transfer. The old name redirects."""
        with self.lock:
            for pull in self.pulls.values():
                pull.head_repo = name if pull.head_repo == self.name else pull.head_repo
            self.former_names.append(self.name)
            self.name = name

    def host(self, name, repo):
        """Serves another private repository, by git alone. Returns its URL."""
        self.box.git("clone", "-q", "--bare", repo.path, self.root / f"{name}.git")
        return f"{self.api.url}/{name}.git"

    def deliver(self, event, payload, guid=None):
        payload = {"repository": {"full_name": self.name, "id": self.id}} | payload
        guid = guid or str(uuid.uuid4())
        self.deliveries.append((event, payload, guid))
        body = json.dumps(payload).encode()
        digest = hmac.new(self.secret.encode(), body, "sha256").hexdigest()
        headers = {
            "X-GitHub-Event": event,
            "X-GitHub-Delivery": guid,
            "X-Hub-Signature-256": f"sha256={digest}",
        }
        if self.hook_port:
            with contextlib.suppress(OSError):  # Like GitHub, it does not try again.
                return send(self.hook_port, "POST", "/webhooks/github", body, headers).status
        return None

    def _changed(self, pull, action):
        pull.updated_at = timestamp()
        self.deliver("pull_request", {"action": action, "pull_request": {"number": pull.number}})

    def _set_head(self, pull, sha):
        pull.sha = sha
        self.git("update-ref", f"refs/pull/{pull.number}/head", sha)
        pull.commits = self.git("rev-list", "--reverse", f"{pull.base}..{sha}").split()

    def notice_pushes(self):
        with self.lock:
            before, self._tips = self._tips, self.branches()
            for branch in before.keys() - self._tips.keys():
                tips = {"before": before[branch], "after": "0" * len(before[branch])}
                self.deliver("push", {"ref": f"refs/heads/{branch}"} | tips)
            for branch, tip in self._tips.items() - before.items():
                self.deliver("push", {"ref": f"refs/heads/{branch}", "after": tip})
                for pull in self.open_pulls():
                    if (pull.head_repo, pull.head) == (self.name, branch):
                        self._set_head(pull, tip)
                        self._changed(pull, "synchronize")

    def push(self, *branches):
        self.work.git("push", "-q", "--force", self.bare, *branches)
        self.notice_pushes()

    def push_to_fork(self, pull):
        self.work.git(
            "push", "-q", "--force", self.bare, f"{pull.head}:refs/pull/{pull.number}/head"
        )
        self._set_head(pull, self.work.id(pull.head))
        self._changed(pull, "synchronize")

    def add_pull(self, title, body, author, base, head, head_repo=None):
        with self.lock:
            number = len(self.pulls) + len(self.issues) + 1
            pull = Pull(number, title, body, author, base, head, head_repo or self.name)
            if head_repo:
                self.work.git("push", "-q", self.bare, f"{head}:refs/pull/{number}/head")
            self._set_head(pull, self.work.id(head) if head_repo else self.branches()[head])
            self.pulls[number] = pull
            self._changed(pull, "opened")
            return pull

    def add_issue(self, title, body, author):
        with self.lock:
            number = len(self.pulls) + len(self.issues) + 1
            self.issues[number] = Pull(number, title, body, author, "", "", "")
            return self.issues[number]

    def propose(self, title, files, base="main", author="maintainer", body=None, fork=None):
        """A pull request with one commit for `files`, or for each of a list of them."""
        head = f"topic-{next(self.ids)}"
        self.work.git("branch", head, base)
        for index, change in enumerate(files if isinstance(files, list) else [files]):
            self.work.commit(f"{title}, part {index}" if index else title, change, head)
        if not fork:
            self.push(head)
        return self.add_pull(title, body, author, base, head, fork)

    def merge(self, pull, how="squash"):
        """Into `main`, by "squash", "rebase" or "merge"."""
        if how == "squash":
            self.work.git("merge", "-q", "--squash", pull.head)
            self.work.commit(f"{pull.title} (#{pull.number})", {})
        elif how == "rebase":
            self.work.git("cherry-pick", f"main..{pull.head}")
        else:
            message = f"Merge pull request #{pull.number} from example/{pull.head}"
            self.work.git("merge", "-q", "--no-ff", "-m", message, pull.head)
        self.push("main")
        with self.lock:
            pull.merge_commit = self.work.id("main")
            pull.events.append({"event": "merged", "commit_id": pull.merge_commit})
            self.close(pull)
        return pull.merge_commit

    def enqueue(self, pull, behind=None):
        """Puts it in its base's merge queue, after the group `behind`. Returns its own group."""
        with self.lock:
            base = behind["head_sha"] if behind else self.branches()[pull.base]
            tree = self.git("merge-tree", "--write-tree", base, pull.sha)
            head = self.git("commit-tree", "-p", base, "-p", pull.sha, "-m", pull.title, tree)
            ref = f"refs/heads/gh-readonly-queue/{pull.base}/pr-{pull.number}-{base}"
            group = {"head_ref": ref, "head_sha": head}
            group |= {"base_ref": f"refs/heads/{pull.base}", "base_sha": base}
            self.git("update-ref", ref, head)
            self.notice_pushes()
            self._tell_app("merge_group", {"action": "checks_requested", "merge_group": group})
            return group

    def dequeue(self, group):
        with self.lock:
            self.git("update-ref", "-d", group["head_ref"])
            self.notice_pushes()
            payload = {"action": "destroyed", "reason": "dequeued", "merge_group": group}
            self._tell_app("merge_group", payload)

    def rerun_all(self, sha, by="maintainer"):
        payload = {"action": "rerequested", "check_suite": {"head_sha": sha}}
        self.deliver("check_suite", payload | {"sender": {"login": by}})

    def _tell_app(self, event, payload):
        """A repository's own webhook is not sent these."""
        if self.api.app_public_key:
            self.deliver(event, payload)

    def close(self, pull):
        pull.closed_at = timestamp()
        self._changed(pull, "closed")

    def reopen(self, pull):
        pull.closed_at = None
        self._changed(pull, "reopened")

    def label(self, pull, name, by="maintainer"):
        event = {"event": "labeled", "label": {"name": name}, "actor": {"login": by}}
        pull.events.append(event | {"created_at": timestamp()})
        pull.labels.append(name)
        self._changed(pull, "labeled")

    def unlabel(self, pull, name):
        pull.labels.remove(name)
        self._changed(pull, "unlabeled")

    def comment(self, pull, body, by="maintainer", association="NONE"):
        with self.lock:
            comment = {
                "id": (id := next(self.ids)),
                "body": body,
                "user": {"login": by},
                "author_association": association,
                "created_at": timestamp(),
                "html_url": f"{self.api.url}/{self.name}/pull/{pull.number}#issuecomment-{id}",
            }
            self.comments.append((pull.number, comment))
            pull.updated_at = timestamp()
            issue = {"number": pull.number}
            self.deliver("issue_comment", {"action": "created", "issue": issue, "comment": comment})
            return comment

    def open_pulls(self):
        return [pull for pull in self.pulls.values() if not pull.closed_at]

    def backports(self):
        return [pull for pull in self.pulls.values() if pull.author == self.login]

    def said(self, pull):
        """The bodies of the service's comments, but for those that only mention somebody."""
        return [body for body in self._comments(pull) if not body.startswith(TELL)]

    def told(self, pull):
        """The text of those."""
        return [body.split("\n")[1] for body in self._comments(pull) if body.startswith(TELL)]

    def _comments(self, pull):
        return [
            c["body"]
            for n, c in self.comments
            if n == pull.number and c["user"]["login"] == self.login
        ]

    def states(self, sha):
        """The latest state of each context."""
        return {each["context"]: each["state"] for each in self.statuses if each["sha"] == sha}


def landed(hub, title, files):
    pull = hub.propose(title, files)
    hub.merge(pull)
    return pull
