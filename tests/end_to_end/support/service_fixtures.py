"""Fixtures for tests of the service. conftest.py makes them available."""

import pytest

from support.fake_actions import Actions
from support.fake_github import FakeGithub
from support.fake_jenkins import FakeJenkins
from support.gitea import running_gitea
from support.openapi import github_descriptions, need_validator
from support.repo import Repo
from support.service import PROJECT, Service
from support.teams import GithubTeam


@pytest.fixture
def object_format():
    """Of `hub`'s repository. A test changes it by a parameter of this name."""
    return "sha1"


@pytest.fixture
def hub(box, object_format):
    """A fake GitHub. Afterwards, each request is held to GitHub's description, if installed."""
    fake = FakeGithub(box, Repo(box, PROJECT, object_format=object_format))
    yield fake
    box.close()
    fake.api.close()
    requests = {(r.method, r.target, r.body): r for r in fake.api.requests}.values()
    for description in github_descriptions():
        need_validator()
        problems = {f"{r.method} {r.target}": description.request_problems(r) for r in requests}
        assert {request: found for request, found in problems.items() if found} == {}


@pytest.fixture
def actions(hub):
    """Those of `hub`."""
    fake = Actions(hub)
    yield fake
    fake.storage.close()


@pytest.fixture(scope="module")
def gitea():
    with running_gitea() as server:
        yield server


@pytest.fixture
def jenkins():
    fake = FakeJenkins()
    yield fake
    fake.close()


@pytest.fixture
def site(box, hub):
    """A service for `hub` that has not been started, so that its settings can be changed."""
    return Service(box, hub)


@pytest.fixture
def service(site):
    site.start().settle()
    return site


@pytest.fixture
def team(hub, site, actions):
    return GithubTeam(hub, site, actions)
