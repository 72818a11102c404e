"""A scratch folder in which git and the built program run, free of the user's own settings."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[3]
REGRAFT = Path(os.environ.get("REGRAFT", ROOT / "build/bin/regraft")).absolute()
FINE, REGRESSION, BAD_INPUT, CONFLICT, UNDECIDED = range(5)
PASSED_ON = ("PATH", "LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS")


def skip_without(what):
    """Skips visibly for users. CI installs everything, so there a lack is a failure."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"CI must provide {what}")
    pytest.skip(f"needs {what}")


def need_program(name):
    return shutil.which(name) or skip_without(name)


def wait_until(condition, what, seconds=120):
    """The condition's first true value. The limit is generous: it only ends a hang."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.03)
    return value


def to_bytes(content):
    return content if isinstance(content, bytes) else content.encode(errors="surrogateescape")


@dataclass
class Reply:
    status: int
    out: str
    err: str

    def expect(self, status=FINE):
        assert self.status == status, f"exit status {self.status}\n{self.out}\n{self.err}"
        return self

    def json(self, status=FINE):
        return json.loads(self.expect(status).out)

    def error(self, status=BAD_INPUT):
        return self.json(status)["error"]


class Sandbox:
    def __init__(self, directory):
        self.dir = directory
        self.write("home/.gitconfig", "[user]\nname = Test Maintainer\nemail = test@example.com\n")
        (directory / "tmp").mkdir()
        self.env = {name: os.environ[name] for name in PASSED_ON if name in os.environ} | {
            "HOME": str(directory / "home"),
            "TMPDIR": str(directory / "tmp"),
            "LC_ALL": "C.UTF-8",
            "GIT_CONFIG_NOSYSTEM": "1",
            "GIT_CEILING_DIRECTORIES": str(directory.parent),
            "GIT_TERMINAL_PROMPT": "0",
        }
        self._started = []
        self.cleanups = []  # Called once the processes have ended.

    def write(self, name, content, executable=False):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(to_bytes(content))
        if executable:
            path.chmod(0o755)
        return path

    def run(self, *argv, stdin="", env=None, timeout=300):
        """Any program, in the scratch folder."""
        done = subprocess.run(
            [str(word) for word in argv],
            input=to_bytes(stdin),
            capture_output=True,
            cwd=self.dir,
            env=self.env | (env or {}),
            timeout=timeout,
        )
        out, err = (text.decode(errors="surrogateescape") for text in (done.stdout, done.stderr))
        return Reply(done.returncode, out, err)

    def git(self, *args, **options):
        return self.run("git", *args, **options).expect().out.strip()

    def regraft(self, *args, **options):
        """With --json."""
        return self.run(REGRAFT, "--json", *args, **options)

    def regraft_text(self, *args, **options):
        return self.run(REGRAFT, *args, **options)

    def start(self, *argv, env=None, **options):
        """In the background, in a session of its own. Its output goes to the file `.log`."""
        log = self.dir / f"process-{len(self._started)}.log"
        with log.open("wb") as output:
            streams = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            process = subprocess.Popen(
                # A shell that runs the tests in the background has them ignore these signals.
                ["env", "--default-signal=INT,HUP", *map(str, argv)],
                cwd=self.dir,
                env=self.env | (env or {}),
                start_new_session=True,
                **streams | options,
            )
        process.log = log
        self._started.append(process)
        return process

    def close(self):
        for process in reversed(self._started):
            for number in (signal.SIGTERM, signal.SIGKILL):
                if process.poll() is None:
                    os.killpg(process.pid, number)
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(10)
        for cleanup in self.cleanups:
            cleanup()
