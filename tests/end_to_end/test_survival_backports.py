"""The service killed at random moments, between a request for a backport and its merge."""

import http.client
import re

from support.fake_actions import job
from support.fake_github import landed
from support.fake_github_reviews import Chat, Reviewing
from support.jobs import toml_table
from support.other_ci import FAILS
from support.survival import Reaper, assert_sound, sharded

OTHER_CIS = """[platform.linux]
ci.workflow = "gpu.yml"
ci.retries = 1
[platform.gpu]
ci.upload = true
ci.retries = 0
"""
MANY = [f"Part.Test{number}" for number in range(1000)]  # So that a kill can fall into an upload.


def was_ever_green(hub, sha):
    green = {"sha": sha, "context": "regraft", "state": "success"}
    return any(green.items() <= status.items() for status in hub.statuses)


class Backports:
    """Actions tests each on one platform. The other's results are uploaded in two parts."""

    def __init__(self, team):
        hub, site = team.forge, team.site
        self.team, self.hub, self.site, self.actions = team, hub, site, team.actions
        site.repo |= {"assign_author": True, "reviewers": ["maintainer"], "copy_labels": ["bug"]}
        site.repo |= {"auto_merge": True, "overdue_after": "1m"}
        self.people, self.chat = Reviewing(hub), Chat(site)
        team.configure(OTHER_CIS)
        self.reaper = Reaper(site, seed=4)

    def open(self, number):
        source = landed(self.hub, f"Fix {number}", {f"fix{number}.txt": "fixed\n"})
        for label in ("bug", "backport rel"):
            self.hub.label(source, label)
        self.reaper.settle()
        [self.pull] = self.hub.backports()[number:]
        assert self.people.asked[number:] == [(self.pull.number, "maintainer")]
        assert self.pull.more["assignees"] == [{"login": "maintainer"}]
        assert self.pull.labels == ["backport", "bug"] and len(self.hub.said(source)) == 1
        self.people.review(self.pull)

    def upload(self, part, *cases):
        """Again until it is acknowledged, as the upload script does."""

        def is_acknowledged():
            try:
                self.team.upload(self.pull.sha, *cases, key=self.pull.head, part=part)
            except (OSError, http.client.HTTPException):
                return False
            return True

        self.reaper.wait_for(is_acknowledged, "the upload")

    def assert_held(self, words):
        self.reaper.settle()
        assert words in self.team.said(self.pull)
        assert not was_ever_green(self.hub, self.pull.sha) and not self.pull.merge_commit

    def assert_sent_once(self, kind, cause, count):
        """What cannot be asked about is never sent twice, and is lost only by a kill in its job."""
        before = self.reaper.interruptions(kind)
        cause()
        self.reaper.settle()
        assert count() in ({0, 1} if self.reaper.interruptions(kind) > before else {1})

    def fail_in_actions_until_retried(self):
        run = self.actions.start(self.pull.sha)
        failed = job("test", "Ring.Small", FAILS)
        self.assert_sent_once(
            "retry",
            lambda: self.actions.finish(run, failed),
            lambda: self.actions.reruns.count(run),
        )
        self.assert_held("Waiting for CI")
        if run.conclusion:
            self.actions.rerun(run)  # By a person.
        self.actions.finish(run, job("test", "Ring.Small", "Ring.Large"))

    def become_overdue(self):
        def age():
            self.site.change("UPDATE backports SET created_at = created_at - 60")
            self.reaper.kill()  # A start catches up.

        name = rf"pull request {self.pull.number}\b"
        self.assert_sent_once("chat", age, lambda: len(re.findall(name, "".join(self.chat.texts))))


def test_survival_from_other_cis_results_to_the_merge(hub, site, team):
    backports = Backports(team)
    for number in backports.reaper.rounds():
        backports.open(number)
        pull = backports.pull
        backports.upload("1/2", *MANY)
        backports.fail_in_actions_until_retried()
        backports.assert_held("lacks 1 part")
        backports.upload("2/2", ("Last.Test", "the sum is wrong"))
        backports.assert_held("failed 1 of 1 run")
        backports.become_overdue()
        backports.upload("2/2", "Last.Test")
        backports.reaper.settle()

        assert [merge["sha"] for merge in backports.people.merges[number:]] == [pull.sha]
        [said] = hub.said(pull)
        assert all(words in said for words in ("**Merged.**", "1 flaky, 1000 passed")), said
        assert len(hub.told(pull)) == 1 and pull.head not in hub.branches()
    attempts = "SELECT count(*) AS n FROM attempts JOIN tests ON tests.id = test_id"
    assert site.query(f"{attempts} WHERE name = '{MANY[-1]}'") == [{"n": len(hub.backports())}]
    assert site.query("SELECT * FROM jobs WHERE state = 'failed'") == []
    assert_sound(site.state / "regraft.db")


def test_survival_of_batches_on_a_builder_and_shards(box, hub, site, team):
    people = Reviewing(hub)
    runners, files = sharded(box)
    site.runner, site.more = None, "".join(toml_table("[[runner]]", **each) for each in runners)
    site.repo["auto_merge"] = True
    team.configure(files.pop(".regraft.toml"), files)
    reaper = Reaper(site, seed=5)
    for number in reaper.rounds():
        batch = f"--onto rel --batch 1.0.{number}"
        good = landed(hub, f"Good {number}", {f"src/good{number}": "fine\n"})
        bad = landed(hub, f"Bad {number}", {f"src/bad{number}": "BROKEN\n"})
        hub.comment(good, f"/backport #{good.number} #{bad.number} {batch}")
        reaper.settle()
        [pull], [tracker] = hub.backports()[number:], list(hub.issues.values())[number:]
        broken = pull.sha
        assert len(pull.commits) == 2 and hub.states(broken)["regraft"] == "failure"
        assert "1 regression, 3 passed" in "".join(hub.said(pull))
        assert re.findall(r"comes from (\w+)", "".join(hub.said(pull))) == [bad.merge_commit]

        people.review(pull)
        hub.comment(tracker, f"/backport {batch} --drop-culprits")
        reaper.settle()
        assert "4 passed" in "".join(hub.said(pull)) and not was_ever_green(hub, broken)
        assert "1 picked, 1 dropped" in tracker.body and not pull.merge_commit

        people.review(pull)
        reaper.settle()
        assert [merge["sha"] for merge in people.merges[number:]] == [pull.sha]
        assert hub.git("diff", "--name-only", "rel~", "rel") == f"src/good{number}"
        assert tracker.closed_at and len(hub.issues) == len(hub.backports()) == number + 1
        # The backport has its verdict and the batch's rows.
        assert [len(hub.said(each)) for each in (good, tracker, pull)] == [1, 1, 2]
    assert site.query("SELECT * FROM jobs WHERE state = 'failed'") == []
    assert_sound(site.state / "regraft.db")
