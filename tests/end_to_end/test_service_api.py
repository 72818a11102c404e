"""/api/v1 and its tokens. Every reply is held to the description that the service serves."""

import base64
from urllib.parse import urlsplit

from support.loopback import Request
from support.openapi import Description, need_validator
from support.reports import commit, junit

REPORT = junit("fine", ("broken", "boom")).encode()


class Client:
    def __init__(self, service, token=None):
        need_validator()
        self.service, self.token = service, token
        self.description = Description(service.get("/api/v1/openapi.json", token))
        self.used = set()

    def call(self, method, target, status, body=None, token=None):
        reply = self.service.request(method, "/api/v1" + target, body, token or self.token)
        assert reply.status == status, reply.body
        path = urlsplit(target).path
        assert self.description.response_problems(method, path, reply) == []
        if status < 300:
            self.used.add(self.description.operation(method, path)[0]["operationId"])
        if status < 300 and method == "GET":
            assert self.description.request_problems(Request(method, target, {}, b"")) == []
        return reply.json

    def get(self, target, status=200):
        return self.call("GET", target, status)

    def post(self, target, status, body=None, token=None):
        return self.call("POST", target, status, body, token)


def upload_to(repo, at=1):
    return f"/reports?repo={repo}&commit={commit(at)}&platform=cuda"


def test_every_route_answers_as_described(hub, service):
    scopes = [f"--scope={scope}" for scope in ("upload", "backport", "control")]
    api = Client(service, service.token("ci", *scopes))
    first = api.post(upload_to(hub.name) + "&key=k", 201, REPORT)
    assert first["counts"] == {"passed": 1, "failed": 1, "skipped": 0, "flaky": 0}
    again = api.post(upload_to(hub.name) + "&key=k", 201, REPORT)
    assert (again["run"], again["repeated"]) == (first["run"], True)
    assert api.post(f"{upload_to(hub.name, 2)}&base={commit(1)}", 201, REPORT)["verification"]

    source = hub.propose("Break it", {"value.txt": "BROKEN\n"})
    hub.merge(source)
    order = {"repo": hub.name, "changes": ["#1"], "onto": ["rel"]}
    [job] = api.post("/backports", 202, order)["jobs"]
    assert api.post("/backports", 202, order)["jobs"][0]["id"] == job["id"]
    service.settle()
    [pull] = hub.backports()
    assert f"in #{pull.number}" in hub.said(source)[0]
    assert api.get(f"/jobs/{job['id']}")["state"] == "done"
    [backport] = api.get("/backports?onto=rel&status=picked&q=break")["backports"]
    assert (backport["conclusion"], backport["requested_by"]) == ("regression", "token ci")
    hub.comment(pull, "/regraft waive check it is meant to")
    service.settle()
    assert api.get(f"/runs/{backport['run']}")["tests"][0]["waiver"]["author"] == "maintainer"
    for name, key in {"runs": "run", "backports": "id", "tests": "id", "failures": "id"}.items():
        items = api.get(f"/{name}?repo={hub.name}")[name]
        assert items and all(api.get(f"/{name}/{it[key]}").items() >= it.items() for it in items)
    assert len(api.get("/tests/1/history?platform=cuda")["history"]) == 2
    assert [runner["name"] for runner in api.get("/runners")["runners"]] == ["here"]
    page = api.get("/jobs?limit=2&state=done")
    rest = api.get(f"/jobs?state=done&cursor={page['next_cursor']}")
    assert page["jobs"] + rest["jobs"] == api.get("/jobs?state=done")["jobs"]
    api.get("/openapi.json")

    slow = hub.propose("Slow", {"hold": ""}, base="rel")

    def running_job():
        service.wait_for(lambda: hub.states(slow.sha).get("regraft/cpu") == "pending", "the run")
        jobs = f"/jobs?pull_request={slow.number}&state=running"
        return service.wait_for(lambda: [j for j in api.get(jobs)["jobs"] if j["run"]], "it")[0]

    for name, key in (("runs", "run"), ("jobs", "id")):
        path = f"/{name}/{running_job()[key]}"
        api.post(f"{path}/cancel", 202)
        service.settle()
        assert set(hub.states(slow.sha).values()) == {"error"}
        assert "already ended" in api.post(f"{path}/cancel", 409)["error"]
        api.post(f"{path}/rerun", 202)
    hub.close(slow)
    service.settle()
    assert "closed" in api.post(f"{path}/rerun", 409)["error"]
    api.post(f"/jobs/{service.jobs('statuses')[0]['id']}/cancel", 409)
    api.post(f"/runs/{first['run']}/rerun", 404)

    paths = api.description.document["paths"].values()
    assert api.used == {operation["operationId"] for path in paths for operation in path.values()}


def test_tokens_are_scoped_hashed_and_revocable(hub, service):
    api = Client(service)
    ours = service.token("ours", "--scope=upload", "--repo", hub.name)
    target = upload_to(hub.name)
    api.post(target, 401, REPORT)
    api.post(target, 401, REPORT, ours[:-1])
    api.post(upload_to("some/other"), 403, REPORT, ours)
    api.post("/backports", 403, {}, ours)
    api.post("/jobs/1/rerun", 403, None, ours)
    other = service.token("other", "--scope=control", "--scope=backport", "--repo=some/other")
    api.post("/jobs/1/rerun", 403, None, other)
    api.post("/backports", 403, {"repo": hub.name, "changes": ["#1"], "onto": ["rel"]}, other)
    assert api.get("/runs")["runs"] == []
    api.post(target, 201, REPORT, ours)
    kept = [*service.state.glob("regraft.db*"), service.process.log]
    assert not any(ours.encode() in file.read_bytes() for file in kept)
    service.regraft("token", "revoke", "ours").expect()
    api.post(target, 401, REPORT, ours)
    brief = service.token("brief", "--scope=upload", "--expires=1s")
    service.wait_for(
        lambda: b"expired" in service.request("POST", "/api/v1/reports", b"", brief).body, "expiry"
    )


def test_reading_can_be_made_to_need_a_token(site):
    site.settings["read_needs_token"] = True
    site.start()
    reader, writer = site.token("r", "--scope=read"), site.token("w", "--scope=upload")
    for path in ("/", "/metrics", "/api/v1/runs", "/api/v1/jobs", "/static/style.css"):
        statuses = [site.request("GET", path, token=t).status for t in (None, writer, reader)]
        assert statuses == [401, 403, 200], path
    assert site.get("/healthz") == {"status": "ok"}

    def as_browser(method, path, token):
        basic = "Basic " + base64.b64encode(f"me:{token}".encode()).decode()
        return site.request(method, path, headers={"Authorization": basic}).status

    assert as_browser("GET", "/", reader) == 200
    assert as_browser("POST", "/api/v1/reports", writer) == 401


def test_bad_writes_name_their_fault_and_store_nothing(hub, service):
    api = Client(service, service.token("ci", "--scope=upload", "--scope=backport"))
    order = {"repo": hub.name, "changes": ["#1"], "onto": ["rel"]}
    for body, named in [
        (order | {"repo": "some/other"}, "`repo`"),
        (order | {"changes": ["HEAD~"]}, "`changes`"),
        (order | {"onto": ["--upload-pack=x"]}, "`onto`"),
        (order | {"onto": "rel"}, "`onto`"),
        (order | {"with_prerequisite": True}, "with_prerequisite"),
        (order | {"with_follow_ups": "yes"}, "with_follow_ups"),
        (b"[" * 60000, "deep"),
        (b"{", "JSON"),
    ]:
        assert named in api.post("/backports", 400, body)["error"]
    api.post("/backports", 413, b" " * 70000)
    assert "`commit`" in api.post("/reports?repo=a/b", 400, REPORT)["error"]
    api.post(upload_to(hub.name), 400, REPORT[:-20])
    assert (service.jobs("backport"), api.get("/runs")["runs"]) == ([], [])
