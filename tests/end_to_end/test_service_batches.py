"""Batches, their tracker issues, and backports that wait for others, against the fake GitHub."""

from support.fake_github import landed
from support.loopback import send

BATCH = "--onto rel --batch 1.0.1"


def test_a_batch_has_one_pull_request_and_one_tracker(hub, service):
    good = landed(hub, "Good @someone", {"a.txt": "fine\n"})
    bad = landed(hub, "Bad", {"b.txt": "BROKEN\n"})
    # The issue is stored, and then the connection breaks.
    hub.api.fault("POST", "/issues$", lambda act: act() and None)
    hub.comment(good, f"/backport {BATCH}")
    service.wait_for(lambda: hub.issues, "the tracker")
    [tracker] = hub.issues.values()
    hub.comment(tracker, f"/backport #{bad.number} {BATCH}")
    service.wait_for(lambda: "**culprit**" in tracker.body, "the culprit")
    service.settle()
    [pull] = hub.backports()
    assert hub.api.count("POST", "/issues$") == 1
    assert (pull.title, len(pull.commits)) == ("[rel] Batch 1.0.1", 2)
    assert f"is in #{pull.number}" in hub.said(good)[0]
    assert f"| {good.merge_commit} | `Good @someone (#1)` | picked |" in tracker.body
    assert "**regression**" in tracker.body
    assert any(f"comes from {bad.merge_commit}" in said for said in hub.said(pull))
    page = send(service.port, "GET", "/backports/1").body.decode()
    assert "culprit" in page and "breaks check on cpu" in page

    hub.comment(pull, "/regraft waive check for now")
    service.wait_for(lambda: "**passed, with 1 failure excused**" in tracker.body, "the waiver")

    hub.comment(tracker, f"/backport {BATCH} --drop-culprits")
    service.settle()
    assert (hub.backports(), len(pull.commits)) == ([pull], 1)
    assert hub.states(pull.sha)["regraft"] == "success"
    assert "1 picked, 1 dropped" in tracker.body and "**passed**" in tracker.body
    assert not any("comes from" in said for said in hub.said(pull))

    edits = hub.api.count("PATCH", r"/issues/\d+$")
    hub.label(pull, "unrelated")
    service.settle()
    assert hub.api.count("PATCH", r"/issues/\d+$") == edits
    hub.comment(tracker, f"/backport {BATCH} --retire")
    service.settle()
    assert pull.closed_at and tracker.closed_at


def test_a_backport_waits_for_the_one_that_it_needs(hub, service):
    """korthout/backport-action#700"""
    pulls = [landed(hub, f"Step {n}", {"value.txt": f"{n}\n"}) for n in range(3)]
    for pull in pulls:
        hub.label(pull, "backport rel")
        service.settle()
    [first] = hub.backports()
    assert all(f"waits for #{first.number}" in hub.said(pull)[0] for pull in pulls[1:])

    hub.git("branch", "-f", "rel", first.sha)
    hub.close(first)
    service.settle()
    [_, second] = hub.backports()
    assert f"Backported to `rel` in #{second.number}" in hub.said(pulls[1])[0]
    assert f"waits for #{second.number}" in hub.said(pulls[2])[0]
    hub.close(second)
    service.settle()
    assert "conflicts" in hub.said(pulls[2])[0] and "waits" not in hub.said(pulls[2])[0]


def test_what_a_merged_pull_request_lacked_has_not_landed(hub, service):
    first, second = (landed(hub, f"Fix {n}", {f"{n}.txt": "fine\n"}) for n in range(2))
    hub.comment(first, f"/backport {BATCH}")
    service.settle()
    [pull], [tracker] = hub.backports(), hub.issues.values()
    reworded = hub.git("commit-tree", "-p", "rel", "-m", "Reworded", pull.sha + "^{tree}")
    hub.git("branch", "-f", pull.head, reworded)
    hub.notice_pushes()
    hub.comment(second, f"/backport {BATCH}")
    service.settle()
    assert "could not be updated" in tracker.body

    hub.git("branch", "-f", "rel", reworded)
    pull.merge_commit = reworded
    hub.close(pull)
    hub.notice_pushes()
    service.settle()
    assert "not all that was picked has landed" in tracker.body and not tracker.closed_at


def test_retiring_cancels_the_requests_that_wait(hub, service):
    first, second = (landed(hub, f"Step {n}", {"value.txt": f"{n}\n"}) for n in range(2))
    late = hub.propose("Late", {"late.txt": "fine\n"})
    for pull, words in [
        (first, BATCH),
        (late, BATCH),
        (second, "--onto rel"),
        (second, "--onto rel --retire"),
        (first, f"{BATCH} --retire"),
    ]:
        hub.comment(pull, f"/backport {words}")
        service.settle()
    assert all("cancelled" in "".join(hub.said(pull)) for pull in (second, late))
    hub.merge(late)
    service.settle()
    assert [bool(pull.closed_at) for pull in hub.backports()] == [True]


def test_a_batch_that_was_merged_under_a_version_bump_has_landed(hub, service):
    hub.comment(landed(hub, "Fix", {"a.txt": "fine\n"}), f"/backport {BATCH}")
    service.settle()
    [pull], [tracker] = hub.backports(), hub.issues.values()
    pull.merge_commit = hub.git("commit-tree", "-p", pull.sha, "-m", "Bump", pull.sha + "^{tree}")
    hub.git("branch", "-f", pull.head, pull.merge_commit)
    hub.notice_pushes()
    hub.git("branch", "-f", "rel", pull.merge_commit)
    hub.close(pull)
    hub.notice_pushes()
    service.settle()
    assert "It has landed." in tracker.body and tracker.closed_at
