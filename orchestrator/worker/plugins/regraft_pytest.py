"""A pytest plug-in that selects tests by their JUnit ids and records each step as it happens.

pytest's own report is written at the end, so a crash loses all of it. The record here is a
sequence of events, each four fields that end in NUL: kind, test id, seconds and message.
It must run on any Python 3.7 and pytest 6 or later that a runner has.
"""

from __future__ import annotations

import os
import sys
from typing import Any

FOLDER = os.environ["REGRAFT_PYTEST_FOLDER"]
OWNER = "REGRAFT_PYTEST_OWNER"


def dotted(path: str) -> str:
    return (path[:-3] if path.endswith(".py") else path).replace("/", ".")


class Selector:
    """Runs wherever tests are collected, which under xdist is in each of its workers."""

    def __init__(self, config: Any) -> None:
        self.root = str(config.rootdir)
        # With no settings of its own, a checkout lies one level below the root that pytest finds.
        is_above = self.root == os.path.dirname(FOLDER)
        self.prefix = "tree/" if is_above else ""
        with open(os.path.join(FOLDER, "tests.txt"), encoding="utf-8", newline="\n") as file:
            self.asked = set(file.read().split("\n")) - {""}
        self.owners = {
            test[:end] for test in self.asked for end, letter in enumerate(test) if letter == "."
        }

    def id_of(self, node_id: str) -> str:
        """What --junitxml calls it."""
        if node_id.startswith(self.prefix):
            node_id = node_id[len(self.prefix) :]
        path, bracket, parameters = node_id.partition("[")
        names = [name for name in path.split("::") if name != "()"]
        test = ".".join([dotted(names[0]), *names[1:]]) + bracket + parameters
        return test.replace("\n", " ").replace("\r", " ")

    def pytest_collection_modifyitems(self, items: list[Any]) -> None:
        if self.asked:
            items[:] = [item for item in items if self.id_of(item.nodeid) in self.asked]


class Recorder:
    def __init__(self, selector: Selector) -> None:
        self.selector = selector
        self.events = os.open(
            os.path.join(FOLDER, "events"), os.O_WRONLY | os.O_APPEND | os.O_CREAT
        )
        self.reports: dict[str, list[Any]] = {}

    def write(self, kind: str, test: str = "", seconds: float = 0, message: str = "") -> None:
        fields = (kind, test, f"{seconds:.3f}", message)
        text = "".join(field.replace("\0", " ") + "\0" for field in fields)
        os.write(self.events, text.encode(errors="replace"))

    def write_result(self, test: str, reports: list[Any]) -> None:
        show_captured(test, reports[-1])
        seconds = sum(getattr(report, "duration", 0) for report in reports)
        failures = [report for report in reports if report.failed or report.outcome == "rerun"]
        skips = [report for report in reports if report.skipped]
        if failures:
            self.write("failed", test, seconds, "\n".join(map(failure_text, failures)))
        elif skips:
            self.write("skipped", test, seconds, skip_text(skips[0]))
        elif any(report.when in ("call", "collect") for report in reports):
            self.write("passed", test, seconds)

    def pytest_collectreport(self, report: Any) -> None:
        """A module that cannot be imported fails, and so do the tests of it that were asked for."""
        module = self.selector.id_of(report.nodeid)
        if module in self.selector.asked or not report.passed:
            self.write_result(module or "(outside any test)", [report])
        if module in self.selector.owners and not report.passed:
            for test in sorted(self.selector.asked):
                if test.startswith(module + "."):
                    self.write_result(test, [report])

    def pytest_collection_finish(self, session: Any) -> None:
        for item in session.items:
            self.write("planned", self.selector.id_of(item.nodeid))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        self.write("started", self.selector.id_of(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        self.reports.setdefault(report.nodeid, []).append(report)
        if report.outcome == "rerun" or report.when not in ("setup", "call"):
            self.write_result(self.selector.id_of(report.nodeid), self.reports.pop(report.nodeid))

    def pytest_sessionfinish(self) -> None:
        self.write("finished")


class XdistPlan:
    """Under xdist only the workers collect."""

    def __init__(self, recorder: Recorder) -> None:
        self.recorder = recorder

    def pytest_xdist_node_collection_finished(self, ids: list[str]) -> None:
        for node_id in ids:
            self.recorder.write("planned", self.recorder.selector.id_of(node_id))


def show_captured(test: str, report: Any) -> None:
    """pytest drops what a passing test printed, and a sanitizer's finding with it."""
    output = "\n".join(filter(None, (report.capstdout, report.capstderr)))
    if output:
        sys.stdout.flush()
        with open(1, "w", encoding="utf-8", errors="replace", closefd=False) as log:
            log.write(f"\n[ RUN      ] {test}\n{output}\n[ END      ] {test}\n")


def failure_text(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    return f"{crash.message}\n{report.longrepr}" if crash else str(report.longrepr)


def skip_text(report: Any) -> str:
    if hasattr(report, "wasxfail"):
        return f"expected failure: {report.wasxfail}"
    return str(report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longrepr)


def pytest_configure(config: Any) -> None:
    is_xdist_worker = hasattr(config, "workerinput")
    if OWNER in os.environ and not is_xdist_worker:
        return  # A pytest that one of the tests started.
    os.environ[OWNER] = "1"
    # One failure must not hide the tests after it.
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    selector = Selector(config)
    config.pluginmanager.register(selector)
    if not is_xdist_worker:
        recorder = Recorder(selector)
        recorder.write("begun")
        config.pluginmanager.register(recorder)
        if hasattr(config.hook, "pytest_xdist_node_collection_finished"):
            config.pluginmanager.register(XdistPlan(recorder))
