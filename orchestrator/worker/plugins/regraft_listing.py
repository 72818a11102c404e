"""Lists a session's tests in place of running them.

`--collect-only` would turn xdist off, whose workers add to the ids. So the session goes as usual,
and its tests are taken away once they are collected.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import pytest

# Of pytest-dependency, pytest-depends, pytest-order and pytest-ordering, and pytest's own recipe.
ORDERING_MARKS = {"dependency", "depends", "order", "run", "incremental"}


class Lister:
    def __init__(self, config: Any, id_of: Callable[[str], str], write: Callable[..., None]):
        worker = getattr(config, "workerinput", {})
        self.speaks = worker.get("workerid", "gw0") == "gw0"  # Every worker collects them all.
        self.dist = worker.get("regraft_dist", getattr(config.option, "dist", ""))
        self.id_of = id_of
        self.write = write

    def ties_of(self, item: Any) -> list[str]:
        """Names that it shares with the tests that it must run beside."""
        ties = [
            "group " + str(mark.args[0] if mark.args else mark.kwargs.get("name", "default"))
            for mark in item.iter_markers("xdist_group")
        ]
        node = item.nodeid.partition("[")[0]
        if any(mark.name in ORDERING_MARKS for mark in item.iter_markers()):
            ties.append("ordered")
        if self.dist == "loadfile":
            ties.append("scope " + node.partition("::")[0])
        elif self.dist == "loadscope":
            ties.append("scope " + node.rpartition("::")[0])
        return ties

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items if self.speaks else []:
            self.write("listed", self.id_of(item.nodeid), text="\n".join(self.ties_of(item)))
        session.items.clear()

    def pytest_sessionfinish(self, session: Any) -> None:
        if getattr(session.config.option, "cov_fail_under", None):
            self.write("unsplittable", text="it demands a coverage that no part would reach")
        # A module that cannot be imported must not keep a later session from starting.
        if session.exitstatus in (pytest.ExitCode.TESTS_FAILED, pytest.ExitCode.NO_TESTS_COLLECTED):
            session.exitstatus = 0


# Before xdist, or the record of what is planned, sees them.
pytest.hookimpl(tryfirst=True)(Lister.pytest_collection_finish)
