"""From a label or a comment to a backport's pull request, against the fake GitHub."""

import re
from pathlib import Path

import pytest
from support.repo import numbered
from support.sandbox import REGRAFT


def picked(hub, pull):
    """The subjects of a backport's commits."""
    return hub.git("log", "--reverse", "--format=%s", f"{pull.base}..{pull.sha}").splitlines()


def add_branch(hub, name):
    hub.work.git("branch", name, "rel")
    hub.push(name)


def test_a_label_before_the_merge_gives_a_verified_pull_request(hub, service):
    source = hub.propose("Fix the value", {"value.txt": "two\n"}, body="Thanks @someone. Fixes #9")
    hub.label(source, "backport rel")
    service.settle()
    assert hub.backports() == []
    assert "once the change lands" in hub.said(source)[0]

    landed = hub.merge(source)
    service.settle()
    [backport] = hub.backports()
    assert (backport.title, backport.base) == ("[rel] Fix the value", "rel")
    assert backport.labels == ["backport"]
    assert backport.body.startswith("Backport of #1 to `rel`.")
    assert f"(cherry picked from commit {landed})" in hub.git("log", "-1", backport.sha)
    assert hub.states(backport.sha) == {"regraft": "success", "regraft/cpu": "success"}
    [verdict] = hub.said(backport)
    run = service.jobs("verify")[0]["run_id"]
    assert f"https://ci.example.com/runs/{run}" in verdict
    [answer] = hub.said(source)
    assert f"Backported to `rel` in #{backport.number}" in answer
    recorded = service.query("SELECT run_id, pull_request_url FROM backports")
    assert recorded == [{"run_id": run, "pull_request_url": f"{hub.api.url}/{hub.name}/pull/2"}]


@pytest.mark.parametrize("how", ["rebase", "merge"])
def test_every_commit_is_taken_though_served_thirty_a_page(hub, service, how):
    """redpanda-data/redpanda#23451"""
    source = hub.propose("Grow", [{f"{n}.c": f"{n}\n"} for n in range(35)])
    hub.work.commit("Meanwhile", {"other.c": "x\n"})
    hub.merge(source, how)
    hub.comment(source, "/backport rel")
    service.settle()
    [backport] = hub.backports()
    assert hub.git("diff", "--name-only", "rel", backport.sha).split() == sorted(
        f"{n}.c" for n in range(35)
    )


def test_more_commits_than_github_lists_is_a_plain_refusal(hub, service):
    """redpanda-data/redpanda#23451"""
    source = hub.propose("Grow", [{"a.c": "1\n"}, {"b.c": "2\n"}])
    hub.merge(source, "rebase")
    source.commits *= 130
    hub.comment(source, "/backport rel")
    service.settle()
    assert hub.backports() == []
    assert "260 commits and GitHub lists only 250" in hub.said(source)[0]


def test_racing_repeated_and_reordered_events_give_one_backport(hub, service):
    """nextcloud/backportbot#423 and python/miss-islington#35"""
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.label(source, "backport rel")
    hub.comment(source, "/backport rel")
    hub.merge(source)
    for event, payload, guid in reversed(hub.deliveries.copy()):
        assert hub.deliver(event, payload, guid) == 202
    hub.label(source, "unrelated")
    service.settle()
    hub.comment(source, "/cherry-pick rel")
    service.settle()
    [backport] = hub.backports()
    assert [job["state"] for job in service.jobs("backport")] == ["done"]
    assert hub.api.count("POST", "/pulls$") == 1
    assert (len(hub.said(source)), len(hub.said(backport))) == (1, 1)
    assert len(service.query("SELECT id FROM runs")) == 1


def test_a_change_that_a_bot_lands_by_push(hub, service):
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.comment(source, "@pytorchbot cherry-pick --onto rel -c critical")
    hub.close(source)
    service.settle()
    assert "no commit on `main` names it yet" in hub.said(source)[0]

    trailer = f"Pull Request resolved: https://github.com/{hub.name}/pull/"
    hub.work.commit(f"Another\n\n{trailer}12", {"other.c": "x\n"})
    hub.work.commit(f"Fix\n\n{trailer}1", {"value.txt": "two\n"})
    hub.push("main")
    service.settle()
    assert picked(hub, *hub.backports()) == ["Fix"]


def test_every_command_and_commit_of_a_comment_is_picked(hub, service):
    """llvm/llvm-project#57051 and #199973"""
    add_branch(hub, "release/1")
    commits = [hub.work.commit(f"Step {n}", {"value.txt": f"{n}\n"}) for n in range(3)]
    hub.push("main")
    place = hub.propose("A place to ask", {"other.c": "x\n"})
    lines = [f"/cherry-pick {commits[2]} {commits[0][:9]} --onto rel release/1"]
    hub.comment(place, "\r\n".join([*lines, f"/backport rel release/1 {commits[1]}"]))
    service.settle()
    backports = hub.backports()
    assert sorted(pull.base for pull in backports) == ["rel", "release/1"]
    assert [picked(hub, pull) for pull in backports] == [["Step 0", "Step 1", "Step 2"]] * 2
    [reply] = hub.said(place)
    assert [reply.count(commit) for commit in commits] == [2, 2, 2]


def test_permission_is_asked_of_the_forge(hub, service):
    """lunarphp/lunar#2673"""
    hub.permissions |= {"contributor": "write", "member": "read"}
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.comment(source, "/backport rel", by="member", association="MEMBER")
    hub.label(source, "backport rel", by="member")
    service.settle()
    assert service.jobs("backport") == []
    assert hub.said(source)[0].count("people with write permission") == 2

    hub.comment(source, "/backport rel", by="contributor", association="CONTRIBUTOR")
    service.settle()
    assert len(hub.backports()) == 1
    assert "permission" not in hub.said(source)[0]


def test_a_request_can_be_withdrawn(hub, service):
    add_branch(hub, "release/1")
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.label(source, "backport rel")
    hub.label(source, "backport release/1")
    service.settle()
    hub.unlabel(source, "backport rel")
    service.settle()
    hub.comment(source, "/regraft cancel")
    service.settle()
    hub.merge(source)
    service.settle()
    assert hub.backports() == []

    hub.label(source, "backport rel")
    service.settle()
    assert [pull.base for pull in hub.backports()] == ["rel"]


def test_a_conflict_names_files_prerequisites_and_a_command_that_works(box, hub, service):
    start = hub.work.commit("Add f", {"f.c": numbered("f")})
    hub.work.git("branch", "-f", "rel", start)
    needed = hub.work.commit("New API", {"f.c": numbered("f", l7="f(a, api)")})
    hub.push("main", "rel")
    source = hub.propose("Fix", {"f.c": numbered("f", l7="f(a + 1, api)")})
    hub.merge(source)
    hub.label(source, "backport rel")
    service.settle()
    [answer] = hub.said(source)
    assert hub.backports() == []
    assert all(part in answer for part in ("conflicts", "`f.c`", needed))

    [command] = [line for line in answer.splitlines() if line.endswith("--resolve")]
    hub.work.git("remote", "add", "origin", hub.clone_url)
    shell = f'cd repo && regraft() {{ "$0" "$@"; }} && {command}'
    box.run("sh", "-c", shell, REGRAFT, env={"GITHUB_TOKEN": hub.token})
    listing = hub.work.git("worktree", "list", "--porcelain")
    work_tree = re.findall("^worktree (.*)", listing, re.M)[1]
    assert "<<<<<<<" in Path(work_tree, "f.c").read_text()

    hub.comment(source, "/backport rel --with-prerequisites")
    service.settle()
    assert picked(hub, *hub.backports()) == ["New API", "Fix (#1)"]


def test_what_cannot_or_need_not_be_backported_is_explained(hub, service):
    hub.work.commit("The same, by hand", {"value.txt": "two\n"}, "rel")
    hub.push("rel")
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.comment(source, "/backport rel nowhere $(touch${IFS}x)")
    hub.comment(source, "/backport rel --upload-pack=x")
    service.settle()
    [answer] = hub.said(source)
    assert "`rel` already has this change" in answer
    assert "has no branch 'nowhere'" in answer
    assert "has no branch '$(touch${IFS}x)'" in answer
    assert "`--upload-pack` is not a branch, a change, or an option" in answer
    assert hub.backports() == []


def test_commits_that_a_person_added_are_never_overwritten(hub, service):
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.label(source, "backport rel")
    service.settle()
    [backport] = hub.backports()
    hub.work.git("fetch", "-q", hub.bare, f"{backport.head}:{backport.head}")
    theirs = hub.work.commit("Adapt", {"other.c": "x\n"}, backport.head)
    hub.work.commit("Move on", {"moved.c": "x\n"}, "rel")
    hub.push(backport.head, "rel")
    hub.comment(source, "/backport rel")
    service.settle()
    assert hub.branches()[backport.head] == theirs
    assert hub.states(theirs)["regraft"] == "success"
    assert "left as it is" in hub.said(source)[0]


@pytest.mark.parametrize("watch", [[], ["rel"]])
def test_a_merged_backport_is_shown_as_landed(hub, site, watch):
    site.repo["watch"] = watch
    site.start().settle()
    source = hub.propose("Fix", {"value.txt": "two\n"})
    hub.merge(source)
    hub.label(source, "backport rel")
    site.settle()
    [backport] = hub.backports()
    hub.git("update-ref", "refs/heads/rel", backport.sha)
    backport.merge_commit = backport.sha
    hub.close(backport)
    site.settle()
    hub.notice_pushes()
    site.settle()
    assert [each["status"] for each in site.get("/api/v1/backports")["backports"]] == ["landed"]


def test_a_backport_closed_unmerged_needs_nobody_and_can_still_land(hub, service):
    def stands():
        service.settle()
        [row] = service.get("/api/v1/backports")["backports"]
        return row["status"], "Backport to rel" in service.request("GET", "/").body.decode()

    source = hub.propose("Fix", {"value.txt": "BROKEN\n"})
    hub.merge(source)
    hub.label(source, "backport rel")
    assert stands() == ("picked", True)
    [backport] = hub.backports()
    hub.close(backport)
    assert stands() == ("closed", False)
    assert service.get("/api/v1/backports?status=closed")["backports"]
    [missing] = service.query("SELECT evidence FROM missing_commits")
    assert missing["evidence"].endswith(f"/{backport.number} was closed unmerged.")

    hub.reopen(backport)
    assert stands() == ("picked", True)
    hub.git("update-ref", "refs/heads/rel", backport.sha)  # As a bot lands it.
    hub.close(backport)
    assert stands() == ("landed", False)


def test_a_later_fix_or_revert_on_trunk_is_told_once(hub, service):
    source = hub.propose("Fix", {"value.txt": "two\n"})
    landed = hub.merge(source)
    hub.label(source, "backport rel")
    service.settle()
    [backport] = hub.backports()
    hub.work.commit("Unrelated, though it names #1", {"other.c": "x\n"})
    fix = hub.work.commit(f"Mend it\n\nFixes: {landed[:12]}", {"value.txt": "three\n"})
    hub.push("main")
    service.settle()
    revert = hub.work.commit(
        f'Revert "Fix (#1)"\n\nThis reverts commit {landed}.', {"value.txt": "one\n"}
    )
    hub.push("main")
    hub.deliver("push", {"ref": "refs/heads/main"})
    service.settle()
    _, fixed, reverted = hub.said(backport)
    assert "was fixed on `main`" in fixed and fix in fixed
    assert "was reverted on `main`" in reverted and revert in reverted


def test_labels_and_templates_follow_the_site_file(hub, site):
    add_branch(hub, "release/2.12")
    site.repo |= {
        "label_pattern": r"needs backport to (\d+\.\d+)",
        "label_target": r"release/\1",
        "pull_request_title": "{title} ({branch})",
        "pull_request_body": "{requested_by} asked for {origin}.",
        "pull_request_labels": ["bot", "release"],
    }
    site.start()
    source = hub.propose("Fix {branch}", {"value.txt": "two\n"})
    hub.label(source, "backport rel")
    hub.label(source, "needs backport to 2.12")
    hub.merge(source)
    site.settle()
    [backport] = hub.backports()
    assert (backport.title, backport.body) == (
        "Fix {branch} (release/2.12)",
        "`maintainer` asked for #1.",
    )
    assert backport.labels == ["bot", "release"]


def test_with_the_sites_consent_a_conflict_becomes_a_proved_draft(hub, site):
    config = 'test_paths = ["check.sh"]\n' + (hub.work.path / ".regraft.toml").read_text()
    start = hub.work.commit("Add f", {"f.c": numbered("f"), ".regraft.toml": config})
    hub.work.git("branch", "-f", "rel", start)
    hub.work.commit("New API", {"f.c": numbered("f", l7="api")})
    hub.push("main", "rel")
    site.repo |= {"adapt": True, "pull_request_body": "Ours."}
    site.start().settle()
    fix = {"f.c": numbered("f", l7="api", l8="fixed"), "check.sh": "grep fixed f.c\n"}
    source = hub.propose("Fix", fix)
    hub.merge(source)
    hub.label(source, "backport rel")
    site.settle()
    [backport] = hub.backports()
    assert backport.draft
    assert "Regraft adapted it" in backport.body and "f.c: touching edits" in backport.body
    assert hub.git("show", f"{backport.sha}:f.c") == numbered("f", l8="fixed").strip()
    assert "an adapted backport is proposed" in hub.said(source)[0]
    [verdict] = hub.said(backport)
    assert "1 fixed" in verdict
    assert b"adapted, passed" in site.request("GET", "/backports").body
