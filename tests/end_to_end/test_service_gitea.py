"""The service and `backport --push` against a real Gitea."""

import re
import sqlite3

import pytest
from support.dashboard import Page
from support.gitea import PASSWORD, GiteaRepo
from support.kill_proxy import KillProxy, at_each_new_step
from support.loopback import send
from support.repo import Repo
from support.reports import junit
from support.sandbox import BAD_INPUT, FINE
from support.service import PASSED, PROJECT, Service
from support.signing_in import SITE, forge_button, visit


@pytest.fixture
def forge(box, gitea):
    return GiteaRepo(gitea, Repo(box, PROJECT))


def merge_a_labelled_fix(forge):
    source = forge.propose("Fix the value", [{"value.txt": "two\n"}, {"other.c": "x\n"}])
    forge.call("POST", f"/issues/{source}/labels", {"labels": ["backport rel"]})
    forge.merge(source)
    return source


def wait_for_verdict(service, forge, **options):
    def is_told():
        if not service.is_idle() or not (backports := forge.backports()):
            return False
        return forge.states(backports[0]["head"]["sha"]) == PASSED and service.is_idle()

    service.wait_for(is_told, "the verdict", **options)


def assert_backported_once(forge, source):
    [backport] = forge.backports()
    branches = [branch["name"] for branch in forge.call("GET", "/branches")]
    assert [name for name in branches if name.startswith("backport")] == [backport["head"]["ref"]]
    assert (backport["title"], backport["base"]["ref"]) == ("[rel] Fix the value", "rel")
    assert [label["name"] for label in backport["labels"]] == ["backport"]
    [verdict] = forge.said(backport["number"])
    assert "1 passed" in verdict
    assert forge.states(backport["head"]["sha"]) == PASSED
    if source:
        [answer] = forge.said(source)
        assert f"Backported to `rel` in #{backport['number']}" in answer
    return backport


def test_a_labelled_pull_request_is_backported_and_verified(box, forge):
    service = Service(box, forge)
    service.runner = None  # This machine, sandboxed.
    assert {check["result"] for check in service.regraft("doctor").json()["checks"]} == {"ok"}
    service.start().settle()
    forge.add_hook()
    source = merge_a_labelled_fix(forge)
    wait_for_verdict(service, forge)
    assert_backported_once(forge, source)


def test_a_backports_page_follows_the_forge(box, forge):
    service = Service(box, forge)
    service.start().settle()
    forge.add_hook()

    def wait_for_page(number, pattern):
        def says():
            reply = service.request("GET", f"/backports/{number}")
            return re.search(pattern, Page(reply.body.decode()).text)

        service.wait_for(says, pattern)

    def backport(title, files):
        source = forge.propose(title, [files])
        forge.call("POST", f"/issues/{source}/labels", {"labels": ["backport rel"]})
        forge.merge(source)
        return source

    source = backport("Fix the value", {"value.txt": "two BROKEN\n"})
    wait_for_page(
        1, f"Failing tests regression check .*cpu .* maintainer asked for it on #{source}"
    )
    [pull] = forge.backports()
    branch = pull["head"]["ref"]
    forge.git("fetch", f"{branch}:{branch}")
    forge.work.commit("Mend it", {"value.txt": "two\n"}, branch)
    forge.push(branch)
    wait_for_page(1, r"Fix the value( \(#\d+\))? passed Pull request")
    for state, word in [("closed", "closed"), ("open", "passed")]:
        forge.call("PATCH", f"/pulls/{pull['number']}", {"state": state})
        wait_for_page(1, f" {word} Pull request")
    forge.merge(pull["number"])
    wait_for_page(1, " landed Pull request")

    # A conflict that somebody settles with a push, so that no pull request tells of it.
    forge.git("fetch", "+main:refs/remotes/origin/main")
    forge.work.git("reset", "-q", "--hard", "origin/main")
    backport("Change it again", {"value.txt": "three\n"})
    wait_for_page(2, "Conflicts in 1 file")
    service.settle()
    forge.git("fetch", "+rel:rel")
    forge.work.commit("By hand", {"value.txt": "three\n"}, "rel")
    forge.push("rel")
    wait_for_page(2, " landed ")


def test_a_repository_that_is_transferred_and_renamed(box, forge):
    service = Service(box, forge)
    service.start().settle()
    forge.add_hook()
    forge.transfer("foundation/renamed")
    source = merge_a_labelled_fix(forge)
    wait_for_verdict(service, forge)
    assert_backported_once(forge, source)
    assert service.events("delivery_refused") == []
    assert "transferred to foundation/renamed" in service.regraft("doctor").out


def test_a_label_that_follows_pages_of_review_comments(box, forge):
    source = forge.propose("Fix the value", [{"value.txt": "two\n"}])
    remarks = [{"path": "value.txt", "new_position": 1, "body": f"{n}"} for n in range(12)]
    forge.when_ready(f"/pulls/{source}/reviews", {"event": "COMMENT", "comments": remarks})
    forge.merge(source)
    assert not forge.call("GET", f"/issues/{source}/timeline?limit=5&page=2")
    service = Service(box, forge)
    service.start().settle()
    forge.add_hook()
    forge.call("POST", f"/issues/{source}/labels", {"labels": ["backport rel"]})
    wait_for_verdict(service, forge)
    assert_backported_once(forge, source)


def test_a_backport_is_assigned_waived_approved_and_merged(box, forge):
    gitea = forge.gitea
    forge.transfer("shipping/finished")
    team = {"name": "Release", "permission": "write", "includes_all_repositories": True}
    team = gitea.call("POST", "/orgs/shipping/teams", team | {"units": ["repo.code", "repo.pulls"]})
    gitea.call("PUT", f"/teams/{team['id']}/members/outsider")  # Who is none here.
    gitea.call("PUT", f"/teams/{team['id']}/members/{forge.login}")  # Else it cannot see them.
    forge.clone_url = forge.clone_url.rsplit("/", 2)[0] + f"/{forge.name}.git"
    forge.call("POST", "/labels", {"name": "bug", "color": "#336699"})
    milestone = forge.call("POST", "/milestones", {"title": "1.0.1"})
    forge.work.git("branch", "release/1", "rel")
    forge.push("release/1")
    protection = {"rule_name": "rel", "enable_status_check": True}
    protection["status_check_contexts"] = ["regraft", "regraft-release", "theirs"]
    forge.call("POST", "/branch_protections", protection)

    service = Service(box, forge)
    service.repo |= {"assign_author": True, "copy_labels": ["b*"], "copy_milestone": True}
    service.repo |= {"reviewers": ["maintainer", "shipping/release"], "auto_merge": True}
    service.repo |= {"release_managers": ["shipping/release"], "approval_branches": ["rel"]}
    service.start().settle()
    forge.add_hook()
    source = forge.propose("Break the value", [{"value.txt": "BROKEN\n"}])
    forge.call("PATCH", f"/issues/{source}", {"milestone": milestone["id"]})
    forge.call("POST", f"/issues/{source}/labels", {"labels": ["bug", "backport rel"]})
    forge.merge(source)
    number = service.wait_for(forge.backports, "the backport")[0]["number"]
    [told] = service.wait_for(lambda: forge.told(number), "the author to be told")
    assert told.startswith("@maintainer, this backport to `rel` has not passed")
    backport = forge.call("GET", f"/pulls/{number}")  # The list leaves teams out.
    assert [user["login"] for user in backport["assignees"]] == ["maintainer"]
    assert [user["login"] for user in backport["requested_reviewers"]] == ["maintainer"]
    assert [each["name"] for each in backport["requested_reviewers_teams"]] == ["Release"]
    assert [label["name"] for label in backport["labels"]] == ["backport", "bug"]
    assert backport["milestone"]["title"] == "1.0.1"

    def after(path, body, by, words):
        forge.call("POST", path, body, by=by)
        service.wait_for(lambda: words in forge.said(number)[0], words)

    comments, reviews = f"/issues/{number}/comments", f"/pulls/{number}/reviews"
    after(comments, {"body": "/regraft waive check x"}, "maintainer", "Only release managers")
    after(comments, {"body": "/regraft freeze release/1"}, "outsider", "`release/1` is frozen")
    after(comments, {"body": "/regraft waive check x"}, "outsider", "given after its waiver")
    after(reviews, {"event": "REQUEST_CHANGES", "body": "No"}, "maintainer", "requested changes")
    forge.call("POST", reviews, {"event": "APPROVED"}, by="outsider")
    after(reviews, {"event": "APPROVED"}, "maintainer", "would not merge it")
    assert not forge.backports()[0]["merged"]
    status = {"context": "theirs", "state": "success"}
    forge.call("POST", f"/statuses/{backport['head']['sha']}", status)
    service.stop()
    service.start()  # It catches up.
    service.wait_for(lambda: "**Merged.**" in forge.said(number)[0], "the merge")
    service.settle()
    assert forge.call("GET", f"/pulls/{number}")["merged_by"]["login"] == forge.login
    assert "backport/" not in forge.git("ls-remote")
    assert len(forge.told(number)) == 1


def test_an_approval_lapses_when_the_target_changes(box, forge):
    service = Service(box, forge)
    service.repo["approval_branches"] = ["main", "rel"]
    service.start().settle()
    forge.add_hook()
    number = forge.propose("Fix", [{"value.txt": "two\n"}])
    head = forge.call("GET", f"/pulls/{number}")["head"]["sha"]
    forge.call("PUT", "/collaborators/outsider", {"permission": "write"})
    forge.call("POST", f"/pulls/{number}/reviews", {"event": "APPROVED"}, by="outsider")
    service.wait_for(lambda: forge.states(head).get("regraft-release") == "success", "the gate")
    forge.call("PATCH", f"/pulls/{number}", {"base": "rel"})
    service.wait_for(lambda: forge.states(head)["regraft-release"] == "pending", "it to close")


def test_sigkill_at_each_step(box, forge):
    proxy = KillProxy(forge.port)
    service = Service(box, forge, via=proxy.port)
    proxy.kill = service.kill
    service.start().settle()
    forge.add_hook()
    service.kill()
    source = merge_a_labelled_fix(forge)
    proxy.should_kill = at_each_new_step()
    wait_for_verdict(service, forge, restarts=True)
    assert_backported_once(forge, source)
    for moment in ("before", "after"):
        writes = {
            path.split("/")[-1]
            for when, method, path in proxy.kills
            if when == moment and method == "POST"
        }
        assert writes >= {"git-receive-pack", "pulls", "labels", "comments"}
    proxy.close()


def test_commands_paging_and_permission(box, forge):
    """This Gitea serves five items a page."""
    service = Service(box, forge)
    service.start().settle()
    source = forge.propose("Fix the value", [{f"{n}.c": "x\n"} for n in range(7)])
    forge.merge(source, "rebase")
    for n in range(7):
        forge.call("POST", f"/issues/{source}/comments", {"body": f"Chatter {n}"})
    forge.call("POST", f"/issues/{source}/comments", {"body": "/backport rel"}, by="outsider")
    service.stop()
    service.start().wait_for(lambda: forge.said(source), "the refusal")
    assert "write permission" in forge.said(source)[0]
    assert service.jobs("backport") == []

    forge.add_hook()
    forge.call("POST", f"/issues/{source}/labels", {"labels": ["backport rel"]})
    wait_for_verdict(service, forge)
    backport = assert_backported_once(forge, source)
    forge.git("fetch", backport["head"]["ref"])
    assert forge.work.git("rev-list", "--count", "rel..FETCH_HEAD") == "7"

    forge.call("POST", f"/issues/{backport['number']}/comments", {"body": "/regraft rerun"})
    service.wait_for(lambda: len(service.query("SELECT id FROM runs")) == 2, "the rerun")


def test_text_from_commits_and_tests_stays_text_once_rendered(box, forge):
    nasty = "@outsider ``` `` ` </details> | [a](http://link.invalid) <img src=x> @outsider"
    report = box.write("report.xml", junit((nasty, f"{nasty}\n```\n{nasty}")))
    config = '[platform.cpu]\n[suite.s]\nkind = "command"\nrun = "cat r.xml >$REGRAFT_REPORT"\n'
    for branch in ("rel", "main"):
        forge.work.commit("Report", {".regraft.toml": config, "r.xml": junit("fine")}, branch)
    fix = forge.work.commit(nasty, {"r.xml": report.read_text()})
    forge.push("main", "rel")
    forge.work.git("remote", "add", "origin", forge.clone_url)
    words = ("backport", fix, "--onto", "rel", "--push")
    assert forge.work.regraft(*words, env={"GITEA_TOKEN": forge.token}).status != FINE
    [backport] = forge.backports()

    def live_parts(markdown):
        request = {"Text": markdown, "Mode": "comment", "Context": f"/{forge.name}"}
        headers = {"Authorization": f"token {forge.gitea.tokens['maintainer']}"}
        page = Page(
            send(
                forge.port, "POST", f"/api/v1/repos/{forge.name}/markdown", request, headers
            ).body.decode()
        )
        assert "@outsider" in page.text
        links = [link for link in page.links() if "outsider" in link or "invalid" in link]
        return links + [tag for tag, _ in page.tags if tag == "img"]

    assert any("outsider" in link for link in live_parts(nasty))
    for markdown in (backport["body"], *forge.said(backport["number"])):
        assert live_parts(markdown) == []


def test_push_from_a_laptop_needs_only_the_remote_and_a_token(forge):
    source = forge.propose("Fix the value", [{"value.txt": "two\n"}])
    forge.merge(source)
    forge.work.git("remote", "add", "origin", forge.clone_url)
    for _ in range(2):
        reply = forge.work.regraft(
            "backport", f"#{source}", "--onto", "rel", "--push", env={"GITEA_TOKEN": forge.token}
        )
        [result] = reply.json()["backports"]
        backport = assert_backported_once(forge, None)
        assert result["published"] == {"number": backport["number"], "url": backport["html_url"]}


def test_a_batch_is_tracked_and_retired(box, forge):
    service = Service(box, forge)
    service.start().settle()
    forge.add_hook()
    source = forge.propose("Fix the value", [{"value.txt": "two\n"}])
    forge.merge(source)

    def ask(number, more, condition):
        body = f"/backport --onto rel --batch 1.0.1 {more}"
        forge.call("POST", f"/issues/{number}/comments", {"body": body})
        service.wait_for(lambda: any(map(condition, trackers())), "the tracker")

    def trackers():
        return forge.call("GET", "/issues?type=issues&state=all")

    ask(source, "", lambda issue: "**passed**" in issue["body"])
    service.settle()
    with sqlite3.connect(service.state / "regraft.db", timeout=30) as database:
        database.execute("UPDATE trackers SET issue = NULL")  # As after a crash.
    ask(trackers()[0]["number"], "--retire", lambda issue: issue["state"] == "closed")
    assert [issue["title"] for issue in trackers()] == ["[rel] Tracker of batch 1.0.1"]
    assert [pull["state"] for pull in forge.backports()] == ["closed"]


def test_an_adapted_backport_is_a_draft(box, forge):
    forge.work.commit("Head", {"value.txt": "zero\none\n"})
    forge.push("main")
    service = Service(box, forge)
    service.repo["adapt"] = True
    service.start().settle()
    forge.add_hook()
    source = forge.propose("Fix the value", [{"value.txt": "zero\ntwo\n"}])
    forge.call("POST", f"/issues/{source}/labels", {"labels": ["backport rel"]})
    forge.merge(source)
    wait_for_verdict(service, forge)
    [backport] = forge.backports()
    assert (backport["title"], backport["draft"]) == ("WIP: [rel] Fix the value", True)
    assert "value.txt: touching edits" in backport["body"]


def test_candidates_by_label_and_milestone(forge):
    labelled = merge_a_labelled_fix(forge)
    planned = forge.propose("Tune", [{"tune.c": "x\n"}])
    milestone = forge.call("POST", "/milestones", {"title": "1.0 & more"})
    forge.call("PATCH", f"/issues/{planned}", {"milestone": milestone["id"]})
    forge.merge(planned)
    forge.work.git("remote", "add", "origin", forge.clone_url)
    forge.git("fetch", "+main:refs/remotes/origin/main")

    def ask(*filters):
        env = {"GITEA_TOKEN": forge.token}
        return forge.work.regraft("candidates", "--onto", "rel", *filters, env=env)

    def found(*filters):
        return [row["pull_request"] for row in ask(*filters).json()["candidates"]]

    assert found("--label", "backport rel") == [labelled]
    assert found("--milestone", "1.0 & more") == [planned]
    assert found("--label", "unknown") == []
    assert "no milestone" in ask("--milestone", "2.0").error()


def test_people_sign_in_through_gitea_and_have_its_permissions(box, gitea, forge):
    wanted = {"name": "Regraft", "confidential_client": True}
    wanted["redirect_uris"] = [f"{SITE}/sign-in/gitea"]
    application = gitea.call("POST", "/user/applications/oauth2", wanted)
    service = Service(box, forge)
    service.settings["read_needs_token"] = True
    service.more = f'[[sign_in]]\nclient_id = "{application["client_id"]}"\n'
    service.more += 'client_secret_env = "CLIENT_SECRET"\n'
    for secret, status in (("wrong", BAD_INPUT), (application["client_secret"], FINE)):
        service.env["CLIENT_SECRET"] = secret
        service.regraft("doctor").expect(status)
    service.start().settle()
    fix = forge.work.commit("Fix the value", {"value.txt": "two\n"})
    forge.push("main")

    def ask_as(login):
        browser = visit(service, f"/do/backport?changes={fix}&branch=rel")
        browser.click(forge_button(forge))
        browser.send("/user/login", user_name=login, password=PASSWORD)
        assert browser.send("/login/oauth/grant", granted="true").path == "/do/backport"
        return browser.send("/do/backport")

    assert ask_as("outsider").status == 403
    assert f"maintainer asked to backport {fix} to rel" in ask_as("maintainer").text
    service.wait_for(forge.backports, "the backport")
