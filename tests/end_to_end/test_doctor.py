"""`regraft doctor`."""

import re

from support.sandbox import BAD_INPUT, FINE, ROOT, UNDECIDED
from support.service import PROJECT


def problems(site, status):
    checks = site.regraft("doctor").json(status)["checks"]
    return {c["check"]: c["detail"] for c in checks if c["result"] != "ok"}


def test_the_example_site_file_reads_with_its_defaults_spelt_out(box):
    example = (ROOT / "config/site.toml").read_text()
    for text in (example, re.sub(r"(?m)^# (?=\w+ = )", "", example)):
        site = box.write("site.toml", text)
        assert box.regraft("--site", site, "--db", "a.db", "token", "list").json() == {"tokens": []}


def test_a_sound_site_passes_and_nothing_is_written(hub, site):
    before = hub.branches()
    assert problems(site, FINE) == {}
    assert hub.branches() == before
    assert {request.method for request in hub.api.requests} == {"GET"}


def test_every_mistake_is_named_in_one_go(site):
    del site.env["HOOK_SECRET"]
    site.env["FORGE_TOKEN"] = "wrong-token"
    site.settings["listen"] = "0.0.0.0:8080"
    site.runner["command"] = ["false"]
    found = problems(site, BAD_INPUT)
    assert found.keys() == {"webhook secret", "credentials", "settings", "runner"}
    assert "401" in found["credentials"] and "FORGE_TOKEN" in found["credentials"]


def test_a_token_that_cannot_write(hub, site):
    hub.permissions[hub.login] = "read"
    assert problems(site, BAD_INPUT) == {"permissions": "lacks write access"}


def test_a_classic_token_that_cannot_push_workflows(hub, site):
    hub.api.scopes = "repo"
    assert problems(site, BAD_INPUT) == {"permissions": "lacks the scope `workflow`"}


def test_an_app_that_cannot_push_workflows(hub, site):
    site.sign_in_as_app()
    assert problems(site, FINE) == {}
    del hub.api.app_permissions["workflows"]
    assert problems(site, BAD_INPUT) == {"permissions": "lacks workflows: write"}


def test_a_repository_that_was_renamed(hub, site):
    hub.rename("other/name")
    [(check, detail)] = problems(site, FINE).items()
    assert check == "name" and "renamed or transferred to other/name" in detail


def test_a_platform_that_no_runner_fits(hub, site):
    config = PROJECT[".regraft.toml"] + '[platform.rocm]\nneeds = ["mi300"]\n'
    hub.work.commit("Add a platform", {".regraft.toml": config})
    hub.push("main")
    assert "no runner fits rocm" in problems(site, BAD_INPUT)[".regraft.toml"]


def test_a_forge_that_is_down_is_not_a_mistake(hub, site):
    hub.api.close()
    assert problems(site, UNDECIDED).keys() == {"credentials"}
