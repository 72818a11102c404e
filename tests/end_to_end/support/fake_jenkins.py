"""A stateful imitation of Jenkins, with the junit, git, pipeline and matrix plug-ins.

It follows their documented JSON API: `tree`, crumbs, API tokens, and the addresses of folders and
branches. A case is a name, which passes, or a name and the message of its failure.
"""

import base64
import re
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, quote

from support.loopback import Response, Server, json_response

PREFIX = "/jenkins"


def job_path(*names):
    """A branch's job has "%2F" in its name for each slash, which the address encodes again."""
    return "/".join("job/" + quote(name.replace("/", "%2F"), safe="") for name in names)


def parse_tree(tokens):
    fields = {}
    while tokens and (token := tokens.pop(0)) != "]":
        if token != ",":
            is_nested = tokens[:1] == ["["] and tokens.pop(0)
            fields[token] = parse_tree(tokens) if is_nested else {}
    return fields


def pruned(value, fields):
    if isinstance(value, list):
        return [pruned(each, fields) for each in value]
    if not isinstance(value, dict):
        return value
    return {k: pruned(v, fields.get(k, {})) for k, v in value.items() if k in (*fields, "_class")}


def case_json(case):
    name, message = (case, None) if isinstance(case, str) else case
    class_name, _, name = name.rpartition(".")
    return {
        "className": class_name,
        "name": name,
        "status": "PASSED" if message is None else "FAILED",
        "duration": 0.25,
        "errorDetails": message,
        "errorStackTrace": message,
        "stdout": "Too long to ask for.",
    }


@dataclass
class Build:
    """`suites` has the cases by their stage's name, or by None; `stages` has each one's status."""

    url: str
    job: str
    number: int
    commit: str | None
    suites: dict
    result: str | None  # None while it runs.
    console: str = ""
    stages: dict = field(default_factory=dict)
    parameters: dict = field(default_factory=dict)
    actions: list = field(default_factory=list)
    children: list = field(default_factory=list)

    def json(self):
        actions = [{}, *self.actions]
        if self.commit:
            revision = {"lastBuiltRevision": {"SHA1": self.commit}, "remoteUrls": []}
            actions.append({"_class": "hudson.plugins.git.util.BuildData"} | revision)
        if self.parameters:
            values = [{"name": name, "value": value} for name, value in self.parameters.items()]
            actions.append({"_class": "hudson.model.ParametersAction", "parameters": values})
        return {
            "number": self.number,
            "url": self.url,
            "timestamp": 1_750_000_000_000 + self.number,
            "building": self.result is None,
            "result": self.result,
            "actions": actions,
        } | ({"runs": [child.json() for child in self.children]} if self.children else {})

    def report(self):
        if self.children:
            reports = [{"child": c.json(), "result": c.report()} for c in self.children if c.suites]
            return {"childReports": reports} if reports else None
        suites = [
            {"name": "tests", "enclosingBlockNames": [stage] if stage else []}
            | {"cases": [case_json(case) for case in cases]}
            for stage, cases in self.suites.items()
        ]
        statuses = [case["status"] for suite in suites for case in suite["cases"]]
        counts = {"failCount": statuses.count("FAILED"), "passCount": statuses.count("PASSED")}
        return counts | {"skipCount": 0, "suites": suites} if suites else None


class FakeJenkins(Server):
    user = "regraft"
    token = "11" + "a1b2" * 8

    def __init__(self):
        super().__init__(self._answer)
        self.root = self.url + PREFIX
        self.private = True  # Else anybody may read.
        self.builds = {}  # By the job's path, then by number.
        self.queue = []  # The path and parameters of each build that was asked for.
        self.requests = []
        self.overrides = {}  # A Response for each path that ends so.

    def add_build(self, job, commit, cases=None, result="", **fields):
        """`job` is a name, or those of its folders and branch. No `cases` is no test report."""
        path = job_path(job) if isinstance(job, str) else job_path(*job)
        number = len(self.builds.setdefault(path, {})) + 1
        return self._add(path, number, commit, cases, result, fields)

    def add_configuration(self, build, name, cases=None, result="", **fields):
        """One of a matrix's, such as "gpu=cuda"."""
        path = f"{build.job}/{name}"
        build.children.append(self._add(path, build.number, build.commit, cases, result, fields))

    def _add(self, path, number, commit, cases, result, fields):
        suites = cases if isinstance(cases, dict) else {None: cases} if cases else {}
        if result == "":
            passed = all(isinstance(case, str) for each in suites.values() for case in each)
            result = "FAILURE" if not suites else "SUCCESS" if passed else "UNSTABLE"
        build = Build(
            f"{self.root}/{path}/{number}/", path, number, commit, suites, result, **fields
        )
        self.builds.setdefault(path, {})[number] = build
        return build

    def _answer(self, request):
        self.requests.append(request)
        for ending, response in self.overrides.items():
            if request.path.endswith(ending):
                return response
        expected = "Basic " + base64.b64encode(f"{self.user}:{self.token}".encode()).decode()
        given = request.headers.get("authorization")
        if given not in (None, expected):
            return Response(401, b"<html>Unauthorized</html>")
        if not given and (self.private or request.method == "POST"):
            return Response(403, b"<html>Authentication required</html>")
        path = request.path.removeprefix(PREFIX + "/")
        if request.method == "POST":
            return self._schedule(request, *path.rsplit("/", 1))
        if path == "api/json":
            return json_response({"mode": "NORMAL"}, headers={"x-jenkins": "2.479.1"})
        if path == "crumbIssuer/api/json":
            crumb = {"crumbRequestField": "Jenkins-Crumb", "crumb": "c0ffee"}
            return json_response(crumb, headers={"set-cookie": "JSESSIONID.1=s1; Path=/"})
        pages = "api/json|testReport/api/json|wfapi/describe|consoleText"
        match = re.fullmatch(rf"(.+)/(\d+|lastBuild)/({pages})", path)
        builds = self.builds.get(match[1], {}) if match else {}
        build = builds and builds.get(max(builds) if match[2] == "lastBuild" else int(match[2]))
        return self._page(request, build, match[3]) if build else Response(404, b"<html></html>")

    def _page(self, request, build, page):
        if page == "consoleText":
            return Response(200, f"{build.console}\nFinished: {build.result}\n".encode())
        if page == "wfapi/describe":
            stages = [{"name": name, "status": status} for name, status in build.stages.items()]
            value = {"stages": stages} if stages else None
        else:
            value = build.json() if page == "api/json" else build.report()
        if value is None:
            return Response(404, b"<html></html>")
        if "tree" in request.query:
            value = pruned(value, parse_tree(re.findall(r"\w+|.", request.query["tree"])))
        return json_response(value)

    def _schedule(self, request, job, verb):
        if job not in self.builds or verb not in ("build", "buildWithParameters"):
            return Response(404)
        has_parameters = any(build.parameters for build in self.builds[job].values())
        if has_parameters != (verb == "buildWithParameters"):
            return Response(400)
        self.queue.append((job, dict(parse_qsl(request.body.decode(), keep_blank_values=True))))
        return Response(201, headers={"location": f"{self.root}/queue/item/{len(self.queue)}/"})
