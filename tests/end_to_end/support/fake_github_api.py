"""The HTTP side of support/fake_github.py: GitHub's REST API, and git."""

import base64
import hashlib
import json
import re
import time
from urllib.parse import unquote, urlencode

from support.git_over_http import answer_git
from support.loopback import Request, Response, Server, json_response

ROUTES = []
MAX_BODY_CHARACTERS = 65536
MAX_LISTED_COMMITS = 250
APP_PERMISSIONS = ("contents", "pull_requests", "issues", "checks", "workflows")


def route(method, pattern):
    def register(function):
        ROUTES.append((method, re.compile(pattern.replace("~", "/repos/[^/]+/[^/]+")), function))
        return function

    return register


def refusal(status, message, headers=None):
    return json_response({"message": message}, status, headers)


def unpadded_base64(text):
    return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))


class Api(Server):
    def __init__(self, hub):
        super().__init__(self._answer)
        self.hub = hub
        self.requests = []  # To the REST API, without its prefix; `.time` is when each came.
        self.tokens = {hub.token}
        self.scopes = "repo, workflow"  # Of a classic token.
        self.app_public_key = None
        self.app_permissions = dict.fromkeys(APP_PERMISSIONS, "write")
        self.app_token_seconds = 3600
        self.grants = {}  # What each of the App's tokens was narrowed to.
        self.page_size = 30  # The most it serves, whatever is asked for.
        self.omits_merge_commit = False
        self._faults = []

    def fault(self, method, pattern, respond, times=1):
        """`respond(act)` answers instead, and may call `act()`. None drops the connection."""
        self._faults += [(method, re.compile(pattern), respond)] * times

    def count(self, method, pattern):
        return sum(r.method == method and bool(re.search(pattern, r.path)) for r in self.requests)

    def _answer(self, request):
        if match := re.match(r"/([^/]+/[^/]+)\.git/", request.path):
            return self._answer_git(request, match[1])
        if not request.path.startswith("/api/v3/"):
            return Response(404)
        by_id = f"/repositories/{self.hub.id}"
        target = request.target[7:]
        if (match := re.match(r"/repos/([^/]+/[^/?]+)", target)) and match[
            1
        ] in self.hub.former_names:
            location = f"{self.url}/api/v3{by_id}{target[match.end() :]}"
            return Response(301 if request.method == "GET" else 307, headers={"location": location})
        target = re.sub(f"^{by_id}", f"/repos/{self.hub.name}", target)
        request = Request(request.method, target, request.headers, request.body)
        request.time = time.monotonic()
        self.requests.append(request)
        for fault in self._faults:
            if fault[0] == request.method and fault[1].search(request.path):
                self._faults.remove(fault)
                return fault[2](lambda: self._act(request))
        return self._act(request)

    def _answer_git(self, request, name):
        credentials = base64.b64decode(request.headers.get("authorization", " ").split(" ")[1])
        token = credentials.decode().partition(":")[2]
        if token not in self.tokens:
            return Response(401, headers={"www-authenticate": "Basic"})
        if name in (self.hub.name, *self.hub.former_names):
            folder = f"/{self.hub.bare.relative_to(self.hub.root)}"
            request.target = request.target.replace(f"/{name}.git", folder, 1)
            name = self.hub.name
        grant, short_name = self.grants.get(token, {}), name.split("/")[1]
        if short_name not in grant.get("repositories", [short_name]):
            return Response(404)
        if "permissions" in grant and "git-receive-pack" in request.target:
            return Response(403)
        response = answer_git(request, self.hub.root, self.hub.box.env)
        if request.path.endswith("/git-receive-pack"):
            self.hub.notice_pushes()
        return response

    def _act(self, request):
        token = request.headers.get("authorization", "").removeprefix("Bearer ")
        as_app = request.path.endswith(("/installation", "/access_tokens"))
        if request.path == "/meta":
            return json_response({}, headers={"x-github-request-id": "1"})
        if not (self._is_app_jwt(token) if as_app else token in self.tokens):
            return refusal(401, "Bad credentials")
        if request.body and len(request.json.get("body", "")) > MAX_BODY_CHARACTERS:
            return refusal(422, "body is too long (maximum is 65536 characters)")
        for method, pattern, function in ROUTES:
            if method == request.method and (match := pattern.fullmatch(request.path)):
                with self.hub.lock:
                    return self._reply(request, function, match.groups())
        return refusal(404, "Not Found")

    def _reply(self, request, function, groups):
        try:
            value = function(self.hub, request, *map(unquote, groups))
        except LookupError:
            return refusal(404, "Not Found")
        if isinstance(value, Response):
            return value
        if request.method != "GET":
            return json_response(value, 201 if request.method == "POST" else 200)
        response = self._page(request, value) if isinstance(value, list) else json_response(value)
        response.headers["etag"] = etag = f'"{hashlib.sha256(response.body).hexdigest()}"'
        if request.headers["authorization"] == f"Bearer {self.hub.token}":
            response.headers["x-oauth-scopes"] = self.scopes
        return Response(304) if request.headers.get("if-none-match") == etag else response

    def _page(self, request, items):
        size = min(int(request.query.get("per_page", 30)), self.page_size)
        page = int(request.query.get("page", 1))
        query = urlencode(request.query | {"page": page + 1})
        link = {"link": f'<{self.url}/api/v3{request.path}?{query}>; rel="next"'}
        more = page * size < len(items)
        return json_response(items[(page - 1) * size : page * size], headers=link if more else {})

    def _is_app_jwt(self, token):
        if not self.app_public_key or token.count(".") != 2:
            return False
        signed, signature = token.rsplit(".", 1)
        header, claims = (json.loads(unpadded_base64(part)) for part in signed.split("."))
        file = self.hub.box.write("jwt-signature", unpadded_base64(signature))
        verify = ("openssl", "dgst", "-sha256", "-verify", self.app_public_key, "-signature", file)
        return (
            self.hub.box.run(*verify, stdin=signed).status == 0
            and (header["alg"], claims["iss"]) == ("RS256", "77")
            and claims["iat"] <= time.time() - 30
            and time.time() < claims["exp"] <= time.time() + 600
        )


def pull_json(hub, pull, whole=True):
    value = {
        "number": pull.number,
        "state": "closed" if pull.closed_at else "open",
        "title": pull.title,
        "body": pull.body,
        "user": {"login": pull.author},
        "html_url": f"{hub.api.url}/{hub.name}/pull/{pull.number}",
        "base": {"ref": pull.base, "repo": {"full_name": hub.name}},
        "head": {"ref": pull.head, "sha": pull.sha, "repo": {"full_name": pull.head_repo}},
        "labels": [{"name": name} for name in pull.labels],
        "updated_at": pull.updated_at,
        "closed_at": pull.closed_at,
        "merged_at": pull.merge_commit and pull.closed_at,
        "draft": pull.draft,
    } | pull.more
    if not hub.api.omits_merge_commit:
        value["merge_commit_sha"] = pull.merge_commit or "7e57" * 10  # Else a test merge.
    return value | (
        {"merged": bool(pull.merge_commit), "commits": len(pull.commits)} if whole else {}
    )


@route("GET", "/user")
def user(hub, request):
    return {"login": hub.login}


@route("GET", "~")
def repository(hub, request):
    can_push = hub.permissions.get(hub.login) == "write"
    return {
        "id": hub.id,
        "full_name": hub.name,
        "default_branch": "main",
        "permissions": {"push": can_push},
    }


@route("GET", "~/installation")
def installation(hub, request):
    return {"id": 5, "app_id": 77, "app_slug": hub.login.removesuffix("[bot]")}


@route("POST", "/app/installations/5/access_tokens")
def access_token(hub, request):
    if set(request.json.get("repositories", ())) - {hub.name.split("/")[1]}:
        return refusal(422, "There is at least one repository that does not exist")
    token = f"ghs_{next(hub.ids)}_" + "a.b-c_d" * 73
    hub.api.tokens.add(token)
    hub.api.grants[token] = request.json
    expiry = time.strftime(
        "%Y-%m-%dT%H:%M:%SZ", time.gmtime(time.time() + hub.api.app_token_seconds)
    )
    permissions = request.json.get("permissions", hub.api.app_permissions)
    return {"token": token, "expires_at": expiry, "permissions": permissions}


@route("GET", "~/collaborators/([^/]+)/permission")
def permission(hub, request, login):
    return {"permission": hub.permissions.get(login, "read")}


@route("GET", "~/pulls")
def list_pulls(hub, request):
    query = request.query
    pulls = hub.pulls.values() if query.get("state") == "all" else hub.open_pulls()
    return [
        pull_json(hub, pull, whole=False)
        for pull in sorted(pulls, key=lambda pull: pull.updated_at, reverse=True)
        if query.get("head") in (None, f"{pull.head_repo.split('/')[0]}:{pull.head}")
        and query.get("base") in (None, pull.base)
    ]


@route("POST", "~/pulls")
def create_pull(hub, request):
    new = request.json
    key = (hub.name, new["head"], new["base"])
    if any((pull.head_repo, pull.head, pull.base) == key for pull in hub.open_pulls()):
        return refusal(422, "A pull request already exists")
    pull = hub.add_pull(new["title"], new["body"], hub.login, new["base"], new["head"])
    pull.draft = new.get("draft", False)
    return pull_json(hub, pull)


@route("GET", r"~/pulls/(\d+)")
def get_pull(hub, request, number):
    return pull_json(hub, hub.pulls[int(number)])


@route("GET", r"~/pulls/(\d+)/commits")
def pull_commits(hub, request, number):
    ids = hub.pulls[int(number)].commits[:MAX_LISTED_COMMITS]
    log = hub.git("log", "--no-walk=unsorted", "-z", "--format=%H%n%P%n%aI%n%ce%n%B", *ids)
    return [
        {
            "sha": sha,
            "parents": [{"sha": parent} for parent in parents.split()],
            "commit": {"message": message.strip(), "author": {"date": date}},
            "committer": {"login": login}
            if (login := by.split("@")[0]) in hub.permissions
            else None,
        }
        for sha, parents, date, by, message in (e.split("\n", 4) for e in log.split("\0") if e)
    ]


@route("GET", "~/commits/([0-9a-f]+)/pulls")
def commit_pulls(hub, request, sha):
    pulls = [p for p in hub.pulls.values() if sha == p.merge_commit or sha in p.commits]
    return [pull_json(hub, p, whole=False) for p in sorted(pulls, key=lambda p: bool(p.closed_at))]


@route("PATCH", r"~/pulls/(\d+)")
def close_pull(hub, request, number):
    assert request.json == {"state": "closed"}
    hub.close(hub.pulls[int(number)])
    return get_pull(hub, request, number)


def issue_json(issue):
    return {
        "number": issue.number,
        "title": issue.title,
        "body": issue.body,
        "state": "closed" if issue.closed_at else "open",
        "user": {"login": issue.author},
    }


@route("GET", "~/issues")
def list_issues(hub, request):
    everything = (hub.pulls | hub.issues).values()
    return [issue_json(each) for each in everything if each.updated_at >= request.query["since"]]


@route("POST", "~/issues")
def create_issue(hub, request):
    return issue_json(hub.add_issue(request.json["title"], request.json["body"], hub.login))


@route("PATCH", r"~/issues/(\d+)")
def edit_issue(hub, request, number):
    if pull := hub.pulls.get(int(number)):
        if "assignees" in request.json:
            pull.more["assignees"] = [{"login": login} for login in request.json["assignees"]]
        if "milestone" in request.json:
            pull.more["milestone"] = {"number": request.json["milestone"]}
        return issue_json(pull)
    issue = hub.issues[int(number)]
    issue.body = request.json["body"]
    issue.closed_at = issue.updated_at if request.json["state"] == "closed" else None
    return issue_json(issue)


@route("GET", r"~/issues/(\d+)/(?:events|timeline)")
def events(hub, request, number):
    return hub.pulls[int(number)].events


@route("POST", r"~/issues/(\d+)/labels")
def add_labels(hub, request, number):
    for name in request.json["labels"]:
        hub.label(hub.pulls[int(number)], name, hub.login)
    return json_response([])


@route("GET", r"~/issues/(\d+)/comments")
def comments(hub, request, number):
    return [comment for on, comment in hub.comments if on == int(number)]


@route("GET", "~/issues/comments")
def recent_comments(hub, request):
    return [each for _, each in hub.comments if each["created_at"] >= request.query["since"]]


@route("POST", r"~/issues/(\d+)/comments")
def create_comment(hub, request, number):
    return hub.comment((hub.pulls | hub.issues)[int(number)], request.json["body"], hub.login)


@route("PATCH", r"~/issues/comments/(\d+)")
def edit_comment(hub, request, id):
    comment = {each["id"]: each for _, each in hub.comments}[int(id)]
    comment.update(request.json)
    return comment


@route("POST", "~/statuses/([0-9a-f]+)")
def create_status(hub, request, sha):
    if len(request.json.get("description", "")) > 140:
        return refusal(422, "description is too long (maximum is 140 characters)")
    hub.statuses.append(request.json | {"sha": sha})
    return {}


@route("GET", "~/commits/([0-9a-f]+)/statuses")
def statuses(hub, request, sha):
    return [each | {"id": id} for id, each in enumerate(hub.statuses) if each["sha"] == sha][::-1]


@route("GET", "~/commits/([0-9a-f]+)/check-runs")
def check_runs(hub, request, sha):
    latest = {run["name"]: run for run in hub.check_runs if run["head_sha"] == sha}
    runs = [run for name, run in latest.items() if request.query.get("check_name") in (None, name)]
    return {"total_count": len(runs), "check_runs": runs}


@route("POST", "~/check-runs")
def create_check_run(hub, request):
    hub.check_runs.append({"id": next(hub.ids)})
    return update_check_run(hub, request, hub.check_runs[-1]["id"])


@route("PATCH", r"~/check-runs/(\d+)")
def update_check_run(hub, request, id):
    if ("conclusion" in request.json) != (request.json["status"] == "completed"):
        return refusal(422, "a conclusion goes with the status completed")
    run = {each["id"]: each for each in hub.check_runs}[int(id)]
    run.update(request.json)
    return run
