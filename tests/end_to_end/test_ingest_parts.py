"""`ingest` and the upload API: archives, parts, retried and dead jobs, and config/upload."""

import gzip
import json
import re
import struct
import tarfile

import pytest
from support.dashboard import Dashboard
from support.loopback import Response, Server
from support.repo import Repo
from support.reports import commit, counts, ingest, junit, shown, tarred, zipped
from support.sandbox import REGRAFT, ROOT, need_program
from support.scripted import reasons_left_out

FILES = {"out/a.xml": junit("a"), "out/größe.xml": junit(("b", "boom")), "out/usage.log": "words"}


@pytest.mark.parametrize(
    "archive",
    [
        zipped(FILES),
        zipped(FILES | {"__MACOSX/out/._a.xml": b"\0\5", "pom.xml": "<project/>"}),
        zipped({name.replace("/", "\\"): text.encode("utf-16") for name, text in FILES.items()}),
        zipped({"inner.zip": zipped(FILES)}),
        tarred(FILES),
        tarred(FILES, ""),
        b"".join(gzip.compress(text.encode()) for text in list(FILES.values())[:2]),
    ],
    ids=["zip", "macOS", "windows", "nested", "tar.gz", "tar", "joined gzip"],
)
def test_an_archive_is_known_by_its_content(box, archive):
    assert ingest(box, box.write("download", archive)).json()["counts"] == counts(1, 1)


def test_no_name_in_an_archive_reaches_the_disk(box):
    names = ("../up.xml", str(box.dir / "absolute.xml"), "here.xml")
    archive = box.write("in/r.tar.gz", tarred({name: junit(name) for name in names}))
    assert ingest(box, archive).json()["counts"] == counts(3)
    assert list(box.dir.rglob("*.xml")) == []


def test_an_archive_beside_its_own_reports_adds_nothing(box):
    both = zipped(FILES | {"out/all.zip": zipped(FILES | {"c.xml": junit("c")})})
    assert ingest(box, box.write("r.zip", both)).json()["counts"] == counts(2, 1)


def test_an_archive_in_a_folder_is_read_only_where_it_is_named(box):
    box.write("out/old.zip", zipped({"old.xml": junit("old")}))
    assert "no .xml or .json file; out/old.zip was passed over" in ingest(box, "out").error()
    box.write("out/a.xml", junit("a"))
    named = ingest(box, "out", "out/old.zip").json()
    assert (named["counts"], named["warnings"]) == (counts(2), [])
    box.write("out/damaged.zip", zipped(FILES)[:-30])
    box.write("out/a.xml.gz", gzip.compress(junit(("a", "last week")).encode()))
    searched = ingest(box, "out").json()
    assert searched["counts"] == counts(1)
    assert "out/a.xml.gz and other archives were passed over" in searched["warnings"][0]
    box.write("out/a.tar.xz", tarred(FILES, "xz"))
    assert "out/a.tar.xz and other" in ingest(box, "out").json()["warnings"][0]


def tar_header(name, **fields):
    member = tarfile.TarInfo(name)
    for field, value in fields.items():
        setattr(member, field, value)
    return member.tobuf()


def zip_claiming(size):
    archive = bytearray(zipped({"a.xml": junit("a")}))
    struct.pack_into("<I", archive, 22, size)
    struct.pack_into("<I", archive, archive.index(b"PK\1\2") + 24, size)
    return bytes(archive)


def nested(depth):
    return zipped({"inner.zip": nested(depth - 1)} if depth else FILES)


def with_wrong_checksum(packed):
    return packed[:-8] + bytes([packed[-8] ^ 1]) + packed[-7:]


LINK = tar_header("test.xml", type=tarfile.SYMTYPE, linkname="../cache/test.xml")
BAD_ARCHIVES = {
    "a path of more than 4096 bytes": tarred({"a/" * 2048 + "r.xml": junit("a")}),
    "no directory at its end": zipped(FILES)[:-30],
    "ends early": tarred(FILES)[:-30],
    "no mark at its end": tarred({"a.xml": junit("a")}, "")[:1024],
    "incorrect data check": with_wrong_checksum(tarred(FILES)),
    "b.xml in .* is cut short": zipped(FILES | {"b.xml": junit("b")[:-9]}),
    "holds no .xml or .json file": zipped({"notes.txt": "words"}),
    "link to a file that was not packed": LINK + tarred(FILES, ""),
    "more than 6 archives": nested(7),
    "r unpacks to more than 1024 MiB": zip_claiming(2**31),
    "unpacks to more than 1024 MiB": gzip.compress(tar_header("core.bin", size=2**31)),
    "compressed with xz": tarred(FILES, "xz"),
    "b.tar.xz in .* is compressed with xz": zipped(FILES | {"b.tar.xz": tarred(FILES, "xz")}),
}


@pytest.mark.parametrize("cause", BAD_ARCHIVES)
def test_a_bad_archive_is_refused_by_name(box, cause):
    assert re.search(cause, ingest(box, box.write("r", BAD_ARCHIVES[cause])).error())
    assert not (box.dir / "regraft.db").exists()


@pytest.mark.unsanitized
def test_a_gzip_that_unpacks_without_end_is_refused_in_little_memory(box):
    gibibytes = gzip.compress(bytes(2**20)) * 4096
    capped = ("sh", "-c", 'ulimit -d 150000 && exec "$@"', "sh", REGRAFT, "--json", "--db", "db")
    for start, cause in ((b"", "neither JUnit"), (tarred(FILES), "more than 1024 MiB")):
        args = (box.write("r.gz", start + gibibytes), "--commit", commit(1), "--platform", "cuda")
        assert cause in box.run(*capped, "ingest", *args).error()


def part(box, number, *cases, options=(), **where):
    """Of a run in two parts. With no cases, the job left no report."""
    path = box.write("r.xml", junit(*cases)) if cases else "absent"
    return ingest(box, path, "--key", "build-7", "--part", f"{number}/2", *options, **where)


def test_a_run_is_undecided_until_it_has_all_its_parts(box):
    first, again = (part(box, 2, "b").json() for _ in range(2))
    assert (first["parts_missing"], first["repeated"], again["repeated"]) == (1, False, True)
    assert reasons_left_out(shown(box, first)) == "part 1 of 2 has not arrived"
    last = part(box, 1, "a").json()
    assert (last["run"], last["parts_missing"], last["counts"]) == (first["run"], 0, counts(2))
    assert shown(box, last)["conclusion"] == "passed"


def test_parts_that_arrive_together_make_one_run(box):
    where = ("--commit", commit(1), "--platform", "cuda", "--key", "k")
    command = (REGRAFT, "--json", "--db", "regraft.db", "ingest", *where)
    jobs = [
        box.start(*command, box.write(f"{n}.xml", junit(f"t{n}")), "--part", f"{n}/4")
        for n in range(1, 5)
    ]
    assert [job.wait(120) for job in jobs] == [0] * 4
    (run,) = {json.loads(job.log.read_text())["run"] for job in jobs}
    assert shown(box, {"run": run})["counts"]["passed"] == 4


def test_a_retried_parts_attempts_follow_its_first_and_no_other_parts(box):
    part(box, 1, ("shaky", "once"), ("broken", "always"), ("twin", "here")).json()
    part(box, 2, "twin").json()
    retried = part(box, 1, "shaky", ("broken", "always")).json()
    assert retried["counts"] == counts(passed=1, failed=2, flaky=1)
    assert any(
        link.startswith("/failures/") for link in Dashboard(box).page("/search?q=once").links()
    )


@pytest.mark.parametrize(
    ("status", "cases", "reason"),
    [
        ("failure", (), "cannot read absent"),
        ("failure", ("b",), "the job failed, though no test in its reports did"),
        ("cancelled", ("b",), "the job was cancelled"),
    ],
)
def test_a_job_that_died_keeps_the_run_from_passing_until_it_is_retried(box, status, cases, reason):
    part(box, 1, "a").json()
    died = shown(box, part(box, 2, *cases, options=("--job-status", status)).json())
    assert died["conclusion"] == "undecided" and f"part 2: {reason}" in reasons_left_out(died)
    assert shown(box, part(box, 2, "b").json())["conclusion"] == "passed"


def test_a_part_that_disagrees_with_its_run_is_refused(box):
    first = part(box, 1, "a").json()
    assert "its commit is" in part(box, 2, "b", at=2).error()
    assert "its platform is cuda, not rocm" in part(box, 2, "b", platform="rocm").error()
    assert "its branch is none" in part(box, 2, "b", options=("--branch", "rel")).error()
    assert "2 parts, not 3" in ingest(box, "r.xml", "--key", "build-7", "--part", "2/3").error()
    assert "not one whole upload" in ingest(box, "r.xml", "--key", "build-7").error()
    assert "as 2/8" in part(box, 0, "b").error()
    assert "needs the key" in ingest(box, "r.xml", "--part", "1/2").error()
    assert shown(box, first)["counts"]["passed"] == 1


def uploader(service):
    need_program("curl")
    return {
        "REGRAFT_SERVER": f"http://127.0.0.1:{service.port}/",
        "REGRAFT_TOKEN": service.token("ci", "--scope=upload"),
        "REGRAFT_REPO": service.forge.name,
        "REGRAFT_PLATFORM": "cuda",
    }


def test_the_script_uploads_parts_and_that_a_job_died(box, service):
    env = uploader(service) | {"REGRAFT_COMMIT": commit(1), "REGRAFT_KEY": "größe & 7 #1"}

    def upload(part, status, *paths, **changes):
        options = {"REGRAFT_PART": part, "REGRAFT_JOB_STATUS": status} | changes
        return box.run(ROOT / "config/upload/upload.sh", *paths, env=env | options)

    box.write("my reports/a.xml", junit("a"))
    run = upload("1/2", "success", "my reports").json()["run"]
    assert "report at absent" in upload("2/2", "success", "absent").expect(2).err
    assert upload("2/2", "failure", "absent").json()["parts_missing"] == 0
    assert service.get(f"/api/v1/runs/{run}")["conclusion"] == "undecided"
    report = box.write("b.xml", junit("b"))
    assert "401" in upload("2/2", "success", report, REGRAFT_TOKEN="wrong").expect(22).err
    assert upload("2/2", "success", report).json()["counts"] == counts(2)
    assert service.get(f"/api/v1/runs/{run}")["conclusion"] == "passed"


def test_the_script_misses_a_step_that_never_ran_and_a_redirect(box, service):
    env = uploader(service) | {"REGRAFT_COMMIT": commit(1), "REGRAFT_JOB_STATUS": "failure"}
    box.write("unit/a.xml", junit(("a", "once")))
    old = box.write("slow/old.zip", zipped({"b.xml": junit("b")}))

    def upload(*paths):
        return box.run(ROOT / "config/upload/upload.sh", *paths, env=env)

    for path, passed, is_missed in (("slow", 0, True), (old, 1, False)):
        reply = upload("unit", path).json()
        gaps = reasons_left_out(service.get(f"/api/v1/runs/{reply['run']}"))
        assert (reply["counts"], "missing.xml" in gaps) == (counts(passed, 1), is_missed)
    moved = Server(lambda request: Response(308, headers={"location": "/elsewhere"}))
    box.cleanups.append(moved.close)
    env["REGRAFT_SERVER"] = moved.url
    assert "redirects" in upload("unit").expect(47).err


def test_the_jenkinsfile_uploads_for_a_pull_requests_head(box, service):
    repo = Repo(box, name="workspace")
    head = repo.commit("Fix", {"fix": "1"}, "rel")
    repo.commit("Move on", {"ci/upload.sh": (ROOT / "config/upload/upload.sh").read_text()})
    repo.git("update-ref", "refs/remotes/origin/PR-80", head)
    repo.git("merge", "-q", "--no-edit", head)
    script = (ROOT / "config/upload/Jenkinsfile").read_text().split("'''")[1]
    env = uploader(service) | {"BRANCH_NAME": "PR-80", "CHANGE_ID": "80", "JOB_NAME": "fork/PR-80"}
    for number, (result, case) in enumerate([("FAILURE", ("a", "once")), ("SUCCESS", "a")], 1):
        box.write("workspace/build/reports/tests.xml", junit(case))
        env |= {"RESULT": result, "BUILD_URL": f"https://ci.example.com/job/PR-80/{number}/"}
        reply = box.run("sh", "-ec", "cd workspace" + script, env=env).json()
    assert reply["counts"] == counts(flaky=1)
    run = service.get(f"/api/v1/runs/{reply['run']}")
    assert (run["head"], run["branch"] or "", run["url"]) == (head, "", env["BUILD_URL"])
