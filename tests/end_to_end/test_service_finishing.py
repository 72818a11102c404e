"""From a backport's open pull request to its merge, against the fake GitHub."""

import time

import pytest
from support import picking
from support.fake_github import timestamp
from support.fake_github_reviews import Chat, Reviewing
from support.loopback import send
from support.sandbox import CONFLICT

HELD = "It will be merged automatically."


@pytest.fixture
def people(hub):
    hub.permissions |= dict.fromkeys(("ann", "bob", "rita"), "write")
    return Reviewing(hub)


def backported(hub, service, files=None, title="Fix", **options):
    source = hub.propose(title, files or {"value.txt": "two\n"}, author="ann", **options)
    hub.merge(source)
    hub.label(source, "backport rel")
    service.settle()
    return hub.backports()[-1]


def push_to(hub, pull, files):
    hub.work.git("fetch", "-q", hub.bare, f"+{pull.head}:{pull.head}")
    hub.work.commit("More", files, pull.head)
    hub.push(pull.head)


def waits_for(hub, service, pull):
    service.settle()
    assert not pull.merge_commit
    return hub.said(pull)[0].partition(HELD)[2]


def test_a_backport_takes_people_labels_and_a_milestone_from_its_change(hub, site, people):
    site.repo |= {"assign_author": True, "copy_reviewers": True, "copy_milestone": True}
    site.repo |= {"reviewers": ["nobody", "example/release"], "copy_labels": ["*"]}
    site.start().settle()
    source = hub.propose("Fix", {"value.txt": "two\n"}, author="ann")
    source.more["milestone"] = {"id": 900, "number": 3}
    people.review(source, "bob")
    people.review(source, "passer-by")
    hub.label(source, "kind/bug")
    hub.label(source, "backport rel")
    hub.merge(source)
    site.settle()
    [backport] = hub.backports()
    assert backport.more["assignees"] == [{"login": "ann"}]
    assert backport.more["milestone"] == {"number": 3}
    assert backport.labels == ["backport", "kind/bug"]
    assert [name for _, name in people.asked] == ["release", "bob"]
    assert "would not ask `nobody` for a review" in hub.said(backport)[0]

    backport.more.clear()  # What people undo stays undone.
    hub.comment(backport, "/regraft rerun")
    site.settle()
    assert (backport.more, backport.merge_commit) == ({}, None)


def test_only_a_writers_approval_of_the_green_head_merges(hub, site, people):
    site.repo |= {"auto_merge": True, "merge_method": "squash"}
    site.start().settle()
    backport = backported(hub, site)
    for login in ("outsider", hub.login):
        people.review(backport, login)
    objection = people.review(backport, "rita", "CHANGES_REQUESTED")
    assert "1 approval of its latest commit" in waits_for(hub, site, backport)
    people.review(backport, "bob")
    assert "`rita`, who has requested changes" in waits_for(hub, site, backport)
    hub.work.git("config", "user.email", "ann@example.com")
    push_to(hub, backport, {"more.c": "x\n"})
    people.dismiss(backport, objection)
    people.review(backport, "ann")
    assert "somebody with no commit in it" in waits_for(hub, site, backport)

    backport.more["mergeable_state"] = "blocked"
    people.review(backport, "bob")
    site.wait_for(lambda: "protections are not met" in hub.said(backport)[0], "the refusal")
    assert people.merges == []
    backport.more["mergeable_state"] = "clean"
    people.tell(backport, "edited")
    site.settle()
    assert people.merges == [{"sha": backport.sha, "merge_method": "squash"}]
    assert backport.head not in hub.branches()
    assert "**Merged.**" in hub.said(backport)[0]
    assert [row["status"] for row in site.query("SELECT status FROM backports")] == [4]  # Landed.


def test_two_that_only_fail_together_are_not_both_merged(hub, site, people):
    hub.work.commit("Check", {"check.sh": "! { [ -e a.c ] && [ -e b.c ]; }\n"}, "rel")
    hub.push("rel")
    site.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    site.start().settle()
    issue = hub.add_issue("Release", "", "maintainer")
    hub.comment(issue, "/regraft freeze rel for the @team candidate")
    pulls = [backported(hub, site, {name: "x\n"}, name) for name in ("a.c", "b.c")]
    assert "`for the @team candidate`" in waits_for(hub, site, pulls[0])
    assert {hub.states(pull.sha)["regraft-release"] for pull in pulls} == {"pending"}

    def without_webhooks(merge):
        hub.hook_port = None
        return merge()

    hub.api.fault("PUT", "/merge$", without_webhooks)
    hub.comment(issue, "/regraft thaw rel")
    site.settle()
    [left] = [pull for pull in pulls if not pull.merge_commit]
    states = hub.states(left.sha)
    assert (states["regraft"], states["regraft-release"]) == ("failure", "success")
    [told] = hub.told(left)
    assert told.startswith("@ann, this backport to `rel` has not passed")


def test_release_managers_alone_waive_freeze_and_approve(hub, site, people):
    people.teams["example/release"] = {"rita": "active", "bob": "pending"}
    site.repo |= {"release_managers": ["Maintainer", "example/release"], "auto_merge": True}
    site.repo |= {"approval_branches": ["rel"]}
    site.start().settle()
    backport = backported(hub, site, {"value.txt": "BROKEN\n"})
    assert '`/regraft waive "check" REASON`' in hub.said(backport)[0]
    for command, by, reply in (
        ("waive check mine", "ann", "Only release managers can waive"),
        ("freeze rel", "bob", "Only release managers can freeze"),
        ("freeze rell", "maintainer", "There is no branch `rell`"),
        ("waive --pattern * all", "rita", "too wide"),
    ):
        hub.comment(backport, f"/regraft {command}", by=by)
        site.settle()
        assert reply in hub.said(backport)[0]
    hub.comment(backport, "/regraft rerun", by="ann")
    people.review(backport, "bob")
    assert "a release manager's approval" in waits_for(hub, site, backport)
    states = hub.states(backport.sha)
    assert (states["regraft"], states["regraft-release"]) == ("failure", "pending")
    assert len(hub.told(backport)) == 1

    people.review(backport, "rita")
    time.sleep(1.1)  # Reviews are timed in seconds.
    hub.comment(backport, "/regraft waive --pattern che* meant", by="rita")
    assert "given after its waiver" in waits_for(hub, site, backport)
    assert "**Passed, with 1 failure excused**" in hub.said(backport)[0]
    assert set(hub.states(backport.sha).values()) == {"success"}
    people.review(backport, "bob")
    site.settle()
    assert backport.merge_commit


def test_a_managers_comment_that_was_edited_thaws_nothing(hub, site, people):
    site.repo["release_managers"] = ["rita"]
    site.start().settle()
    issue = hub.add_issue("Release", "", "maintainer")
    hub.comment(issue, "/regraft freeze rel", by="rita")
    remark = hub.comment(issue, "Thanks, all", by="rita")
    site.settle()
    remark |= {"body": "/regraft thaw rel", "updated_at": timestamp(1)}
    site.stop()
    site.start().settle()
    assert "An edited comment cannot" in hub.said(issue)[0]
    assert len(site.query("SELECT * FROM frozen_branches")) == 1


def test_a_catch_up_gives_the_gate_to_a_branch_that_is_not_verified(hub, site, people):
    site.repo["approval_branches"] = ["main"]
    site.start().settle()
    site.stop()
    pull = hub.propose("Fix", {"value.txt": "two\n"}, author="ann")
    site.start().settle()
    assert hub.states(pull.sha) == {"regraft-release": "pending"}


def test_an_approval_for_another_branch_opens_no_gate(hub, site, people):
    site.repo["approval_branches"] = ["rel"]
    site.start().settle()
    pull = hub.propose("Fix", {"value.txt": "two\n"}, author="ann")
    approval = people.review(pull, "rita")
    approval["submitted_at"] = timestamp(-20)
    pull.events.append({"event": "base_ref_changed", "created_at": timestamp(-10)})
    pull.base = "rel"
    people.tell(pull, "edited")
    site.settle()
    assert hub.states(pull.sha)["regraft-release"] == "pending"
    people.review(pull, "rita")
    site.settle()
    assert hub.states(pull.sha)["regraft-release"] == "success"


@pytest.mark.parametrize("news", ["revert", "retarget", "freeze"])
def test_what_happens_just_before_a_merge_stops_it(hub, site, people, news):
    site.repo["auto_merge"] = True
    site.start().settle()
    backport = backported(hub, site)

    def meanwhile(answer):
        if news == "retarget":
            backport.base = "main"
        elif news == "freeze":
            hub.comment(backport, "/regraft freeze rel")
        return answer()

    if news == "revert":  # Its webhook is lost.
        port, hub.hook_port = hub.hook_port, None
        hub.work.git("revert", "--no-edit", "main")
        hub.push("main")
        hub.hook_port = port
    if news == "freeze":  # During the second reading.
        hub.api.fault("GET", "/reviews$", lambda answer: answer())
    hub.api.fault("GET", "/reviews$", meanwhile)
    people.review(backport, "bob")
    site.settle()
    assert people.merges == []
    why = {"revert": "reverted its change", "retarget": "no longer this", "freeze": "a thaw of"}
    assert why[news] in hub.said(backport)[0]


def test_another_programs_check_holds_the_merge_until_it_passes(hub, site, people):
    site.repo["auto_merge"] = True
    site.start().settle()
    backport = backported(hub, site)

    def lint(state):
        status = {"sha": backport.sha, "context": "lint", "state": state}
        hub.statuses.append(status | {"updated_at": timestamp(60)})
        hub.deliver("status", status)

    lint("pending")
    people.review(backport)
    assert "`lint` to finish" in waits_for(hub, site, backport)
    lint("failure")
    assert "`lint` to pass" in waits_for(hub, site, backport)
    lint("success")
    site.settle()
    assert backport.merge_commit


def test_a_pick_that_reuses_a_resolution_is_not_merged_unread(box, hub, site, people):
    hub.work.commit("Diverge", {"value.txt": "other\n"}, "rel")
    fix = hub.work.commit("Fix", {"value.txt": "two\n"})
    hub.push("rel", "main")
    hub.work.git("remote", "add", "origin", hub.bare)
    stopped = picking.backport(hub.work, fix, "--resolve", status=CONFLICT)
    box.write(f"{stopped['work_tree']}/value.txt", "both\n")
    box.git("-C", stopped["work_tree"], "add", "value.txt")
    hub.work.regraft("backport", "--continue", "--no-verify").expect()
    hub.work.regraft("share").expect()
    site.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    site.start().settle()
    hub.comment(hub.add_issue("Release", "", "maintainer"), f"/backport {fix} --onto rel")
    site.settle()
    [backport] = hub.backports()
    assert "resolved by hand" in waits_for(hub, site, backport)
    people.review(backport)
    site.settle()
    assert backport.merge_commit


def test_the_author_hears_of_a_run_that_could_not_be_made(hub, site, people):
    site.start().settle()
    backport = backported(hub, site)
    push_to(hub, backport, {".regraft.toml": "["})
    site.settle()
    [told] = hub.told(backport)
    assert told.startswith("@ann, this backport to `rel` has not passed")


def test_a_managed_branch_always_has_the_status_that_a_freeze_turns(hub, site, people):
    site.repo["release_managers"] = ["maintainer"]
    site.start().settle()
    pull = hub.propose("Fix", {"value.txt": "two\n"}, base="rel", author="ann")
    for command, on_pull, on_group in (
        ("freeze", "pending", "failure"),
        ("thaw", "success", "success"),
    ):
        site.settle()
        assert hub.states(pull.sha)["regraft-release"] != on_pull
        hub.comment(pull, f"/regraft {command} rel")
        site.settle()
        group = hub.enqueue(pull)
        site.settle()
        assert hub.states(pull.sha)["regraft-release"] == on_pull
        assert hub.states(group["head_sha"])["regraft-release"] == on_group
        hub.dequeue(group)
        pull.title += "!"  # So that the next group is another commit.


def test_what_trunk_has_reverted_is_not_merged_unread(hub, site, people):
    site.repo |= {"auto_merge": True, "auto_merge_approvals": 0}
    site.start().settle()
    issue = hub.add_issue("Release", "", "maintainer")
    hub.comment(issue, "/regraft freeze rel")
    commits = [hub.work.commit(f"Add {name}", {name: "x\n"}, "main") for name in ("a.c", "b.c")]
    hub.push("main")
    hub.comment(issue, f"/backport {' '.join(commits)} --onto rel")
    site.settle()
    [backport] = hub.backports()
    hub.work.git("revert", "--no-edit", commits[1])
    hub.push("main")
    site.settle()
    hub.comment(issue, "/regraft thaw rel")
    assert "after trunk reverted its change" in waits_for(hub, site, backport)

    hub.work.git("revert", "--no-edit", commits[0])
    hub.push("main")
    site.settle()
    people.review(backport)
    assert waits_for(hub, site, backport) == ""
    assert "trunk has reverted its change" in hub.said(backport)[0]


def test_one_label_for_several_branches_and_who_hears_of_a_conflict(hub, site, people):
    hub.work.git("branch", "release/1", "rel")
    hub.work.commit("Diverge", {"value.txt": "other\n"}, "release/1")
    hub.push("release/1")
    site.repo["maintained_branches"] = ["rel", "release/1"]
    site.start().settle()
    source = hub.propose("Fix", {"value.txt": "two\n"}, author="ann")
    hub.label(source, "backport all")
    hub.merge(source)
    site.settle()
    [backport] = hub.backports()
    assert backport.base == "rel"
    hub.comment(source, "/backport release/1 relase/2\n/backport 1234567890 --onto rel")
    hub.work.commit("Diverge too", {"value.txt": "other\n"}, "rel")
    hub.push("rel")
    site.settle()
    [on_source], [on_backport] = hub.told(source), hub.told(backport)
    assert on_source.startswith("@ann, the backport to `release/1` conflicts")
    assert on_backport.startswith("@ann, this backport to `rel` conflicts")
    assert all(part in hub.said(source)[0] for part in ("no branch 'relase/2'", "1234567890"))
    assert {job["state"] for job in site.jobs("backport") + site.jobs("command")} == {"done"}


def test_the_chat_hears_once_of_each_backport_that_waits(hub, site):
    chat = Chat(site)
    site.repo["overdue_after"] = "1s"
    site.env["CHAT"], address = "", site.env["CHAT"]
    assert "CHAT must hold the address" in site.regraft("serve", "--listen", "127.0.0.1:0").error()
    site.env["CHAT"] = address
    site.start().settle()
    chat.replies = [429, None]  # Then it posts, and its answer is lost.
    backport = backported(hub, site, title="Ping <!channel> @all `x` https://evil.test")
    time.sleep(1)
    for _ in range(2):  # Each start catches up.
        site.stop()
        site.start().settle()
    [text] = chat.texts
    assert text.endswith(f"/pull/{backport.number}|pull request {backport.number}>")
    assert not any(part in text for part in ("<!", "@all", "https://evil", "`x`"))
    written = [path.read_bytes() for path in (*site.logs, *site.state.glob("regraft.db*"))]
    assert not any(chat.path.encode() in each for each in written)


def test_the_chat_hears_once_that_a_branch_broke_and_that_it_recovered(hub, site):
    chat = Chat(site)
    site.repo["watch"] = ["rel"]
    site.start().settle()
    for files, count in (
        ({"value.txt": "BROKEN\n"}, 1),
        ({"other.c": "x\n"}, 1),  # It passes, since its base fails too, and is still broken.
        ({"value.txt": "two\n"}, 2),
    ):
        hub.work.commit("Change", files, "rel")
        hub.push("rel")
        site.settle()
        assert len(chat.texts) == count
    site.stop()
    site.start().settle()
    broke, recovered = chat.texts
    assert broke.startswith(f"`rel` of `{hub.name}` is failing.") and broke.endswith("`check`")
    assert recovered.startswith(f"`rel` of `{hub.name}` has recovered.")
    page = recovered.partition("<https://ci.example.com")[2].removesuffix("|Details>")
    assert send(site.port, "GET", page).status == 200
