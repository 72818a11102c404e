"""What a release offered is still there: flags, exit statuses, JSON, routes and keys.

released/interface.txt has a line for each thing that this file's tour met in the released program.
With REGRAFT_RECORD=1 the tour adds those that are new, as a release must.
"""

import json
import os
import re
from pathlib import Path

from support.dashboard import Dashboard
from support.openapi import Description
from support.repo import Repo, numbered
from support.survival import junit

RELEASED = Path(__file__).parent / "released"
KEPT = RELEASED / "interface.txt"
TESTS = """
outcome() { [ "$1" = 0 ] || echo '<failure message="wrong sum"/>'; }
grep -q BROKEN sum.txt; broken=$((1 - $?))
cat > "$REGRAFT_REPORT" <<END
<testsuite><testcase classname="T" name="sum">$(outcome $broken)</testcase></testsuite>
END
exit $broken
"""
PAGES = [
    "/",
    "/branch?name=main",
    "/backports",
    "/backports/1",
    "/runs",
    "/runs/1",
    "/logs/1",
    "/logs/1/raw",
    "/failures",
    "/failures/1",
    "/flaky",
    "/tests",
    "/tests/1",
    "/search?q=sum",
    "/healthz",
    "/metrics",
]


def fields(value, path=""):
    """Each key's path and type. A null says only that its key is there."""
    if isinstance(value, dict):
        for key, item in value.items():
            yield f"{path}.{key}"
            yield from fields(item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from fields(item, f"{path}[]")
    elif value is not None:
        yield f"{path} {'number' if type(value) in (int, float) else type(value).__name__}"


def described_fields(description, schema, path=""):
    schema = description.resolved(schema)
    if "type" in schema:
        yield f"{path} {schema['type']}"
    yield from (f"{path} = {value}" for value in schema.get("enum", []))
    for key, item in schema.get("properties", {}).items():
        yield from described_fields(description, item, f"{path}.{key}")
    if "items" in schema:
        yield from described_fields(description, schema["items"], f"{path}[]")
    for part in (*schema.get("allOf", []), *schema.get("oneOf", [])):
        yield from described_fields(description, part, path)


def flags(box):
    listing = box.regraft_text("--help").expect().out.partition("Commands:")[2].split("\n\n")[0]
    for command in re.findall(r"^  (\w+)", listing, re.MULTILINE):
        text = box.regraft_text(command, "--help").expect().out
        yield from (f"{command} {flag}" for flag in re.findall(r"^  (-[\w-]+)", text, re.MULTILINE))


def routes(dashboard):
    document = dashboard.api("openapi.json")
    description = Description(document)
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            name = f"{method.upper()} {path}"
            for parameter in map(description.resolved, operation.get("parameters", [])):
                yield from described_fields(
                    description, parameter["schema"], f"{name} ?{parameter['name']}"
                )
            bodies = operation["responses"] | {"takes": operation.get("requestBody", {})}
            for status, body in bodies.items():
                yield f"{name} {status}"
                for form in description.resolved(body).get("content", {}).values():
                    schema = form.get("schema", {})
                    yield from described_fields(description, schema, f"{name} {status} ")


def commands(box):
    """Names and arguments, in an order that gives most lists an item."""
    files = {".regraft.toml": (RELEASED / "project.toml").read_text(), "test.sh": TESTS}
    repo = Repo(box, files | {"sum.txt": "fine\n", "a.txt": numbered("a"), "CMakeLists.txt": ""})
    fix = repo.commit("Mend a", {"a.txt": numbered("a", l1="mended")})
    first = repo.commit("Prepare", {"a.txt": numbered("a", l1="mended", l20="one")})
    second = repo.commit("Go on", {"a.txt": numbered("a", l1="mended", l20="two")})
    repo.commit(f'Mend the mend\n\nFixes: {fix[:12]} ("Mend a")', {"b.txt": "b\n"})
    good, bad = repo.id("main"), repo.commit("Break", {"sum.txt": "BROKEN\n"})
    ruling = ("--reason", "Known")
    reports = box.write("reports/run1.xml", junit(1, 1)).parent
    box.write("reports/run2.xml", junit(1, 1).replace('<failure message="wrong sum"/>', ""))
    where = ("--platform", "cpu", "--branch", "main")
    yield "init", ("--print",)
    yield "pick", (fix, "--onto", "rel")
    yield "pick conflict", (second, "--onto", "rel")
    yield "pick nothing", ("absent", "--onto", "rel")
    yield "verify regression", (bad, "--base", good, "--branch", "main")
    yield "verify", (fix, "--base", repo.root, "--prove")
    yield "backport", (fix, "--onto", "rel")
    yield "backport conflict", (second, "--onto", "rel")
    yield "backport resolve", (second, "--onto", "rel", "--resolve")
    yield "backport abort", ("--abort",)
    yield "backport regression", (bad, "--onto", "rel")
    repo.git("switch", "-q", "rel")
    repo.git("cherry-pick", "-x", fix)
    repo.git("switch", "-q", "main")
    yield "missing", ("--onto", "rel")
    yield "mark", (first, "--onto", "rel", "--wont-fix", "--note", "Risky")
    yield "status", ()
    yield "bisect", ("T.sum", "--good", first, "--bad", bad)
    yield "ingest", (reports, "--commit", good, *where)
    yield "ingest base", (reports, "--commit", bad, "--base", good, *where)
    yield "waive", (1, "T.sum", *ruling)
    yield "quarantine", ("T.sum", *ruling)
    yield "quarantine list", ()
    yield "show", (1,)
    yield "show logs", (1, "--logs")
    yield "show log", (1, "--log", 1)
    yield "quarantine lift", ("T.sum", "--lift")
    yield "history", ("T.sum",)
    yield "flaky", ()
    # A compiler gives any machine a label, and a tool that fails gives it a note.
    box.write("tools/nvcc", "#!/bin/sh\n", executable=True)
    box.write("tools/rocminfo", "#!/bin/sh\necho no driver; exit 1\n", executable=True)
    box.env["PATH"] = f"{box.dir / 'tools'}:{box.env['PATH']}"
    yield "runners", ()
    yield (
        "runners site",
        ("here", "--site", box.write("site.toml", (RELEASED / "site.toml").read_text())),
    )
    yield "doctor", ("--site", box.write("bare.toml", 'state_dir = "state"\n'))
    yield "token create", ("create", "ci", "--scope", "upload", "--expires", "1d")
    yield "token list", ("list",)
    yield "token revoke", ("revoke", "ci")
    yield "backup", (box.dir / "copy.db",)
    yield "prune", ("--logs", "1d", "--runs", "1d", "--dry-run")


def tour(box):
    yield from flags(box)
    for name, arguments in commands(box):
        reply = box.regraft(
            "-C", "repo", "--db", box.dir / "regraft.db", name.split()[0], *arguments
        )
        yield f"{name}: exits {reply.status}"
        yield from (f"{name}: {field}" for field in fields(json.loads(reply.out)))
    dashboard = Dashboard(box)
    yield from routes(dashboard)
    for page in PAGES:
        yield f"page {page} {dashboard.get(page).getheader('Content-Type').partition(';')[0]}"


def telling(lines):
    """Without the bare keys that a longer line implies."""
    implied = {line[: cut.start()] for line in lines for cut in re.finditer(r"[ .\[]", line)}
    return sorted(lines - implied)


def test_all_that_was_released_is_still_there(box):
    kept, met = set(KEPT.read_text().splitlines()), set(tour(box))
    if os.environ.get("REGRAFT_RECORD"):
        KEPT.write_text("".join(f"{line}\n" for line in telling(kept | met)))
    assert kept and sorted(kept - met) == []
