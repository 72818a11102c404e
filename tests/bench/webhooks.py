#!/usr/bin/env python3
"""Signed deliveries at a fixed rate to `regraft serve`, while reports are ingested.

Latency counts from the moment a delivery was due, so a stall cannot hide behind a waiting client.
The service is then killed with SIGKILL, and the inbox must hold all that it acknowledged.
"""

import argparse
import asyncio
import contextlib
import hmac
import json
import os
import random
import re
import socket
import sqlite3
import subprocess
import sys
import tempfile
import threading
import time
from pathlib import Path

SECRET = b"a secret for the benchmark"
CONNECTIONS = 100
REPORT_TESTS = 100_000


def request_template(number: int, size: int) -> bytes:
    """A pull request event, as dense in fields as GitHub's, and harder to compress.

    GUID stands for the delivery's id.
    """
    draws = random.Random(number)
    pull: dict[str, object] = {"number": number}
    payload = {"action": "labeled", "pull_request": pull, "repository": {"full_name": "a/b"}}
    pull |= {
        f"field_{n}_url": f"https://example.com/repos/a/b/{draws.randbytes(7).hex()}"
        for n in range(size // 67)
    }
    body = json.dumps(payload).encode().ljust(size)
    head = (
        "POST /webhooks/github HTTP/1.1\r\nHost: localhost\r\nX-GitHub-Event: pull_request\r\n"
        f"X-Hub-Signature-256: sha256={hmac.new(SECRET, body, 'sha256').hexdigest()}\r\n"
        f"Content-Length: {len(body)}\r\nX-GitHub-Delivery: GUID\r\n\r\n"
    )
    return head.encode() + body


async def deliver(port: int, rate: int, count: int, size: int) -> list[float]:
    templates = [request_template(number + 1, size) for number in range(20)]
    links = [await asyncio.open_connection("127.0.0.1", port) for _ in range(CONNECTIONS)]
    start = time.monotonic() + 0.1
    latencies = []

    async def converse(first: int) -> None:
        reader, writer = links[first]
        for n in range(first, count, CONNECTIONS):
            due = start + n / rate
            await asyncio.sleep(due - time.monotonic())
            writer.write(templates[n % len(templates)].replace(b"GUID", b"%d" % n, 1))
            reply = await reader.readuntil(b"}\n")
            if not reply.startswith(b"HTTP/1.1 202"):
                sys.exit(f"delivery {n} was answered {reply!r}")
            latencies.append(time.monotonic() - due)
        writer.close()

    await asyncio.gather(*map(converse, range(CONNECTIONS)))
    return sorted(latencies)


def ingest_until(stop: threading.Event, command: list[str], done: list[int]) -> None:
    while not stop.is_set():
        commit = ["--commit", f"{len(done) + 1:040x}"]
        subprocess.run(command + commit, check=True, stdout=subprocess.DEVNULL)
        done.append(REPORT_TESTS)


def write_inputs(folder: Path, forge_port: int) -> None:
    cases = (f'<testcase classname="S{n // 50}" name="t{n}"/>' for n in range(REPORT_TESTS))
    (folder / "report.xml").write_text(f"<testsuite>{''.join(cases)}</testsuite>")
    (folder / "site.toml").write_text(
        f'state_dir = "state"\n[[repo]]\nname = "a/b"\nwebhook_secret_env = "SECRET"\n'
        f'api_url = "http://127.0.0.1:{forge_port}/api/v3"\n'
    )


def measure(options: argparse.Namespace, folder: Path) -> bool:
    regraft = [str(options.regraft), "--site", str(folder / "site.toml")]
    serve = [*regraft, "--json", "serve", "--listen", "127.0.0.1:0"]
    env = os.environ | {"SECRET": SECRET.decode(), "GITHUB_TOKEN": "unused"}
    ingest = [*regraft, "ingest", str(folder / "report.xml"), "--platform=cpu", "--repo=a/b"]
    stop = threading.Event()
    ingested: list[int] = []
    ingester = threading.Thread(target=ingest_until, args=(stop, ingest, ingested))
    count = options.rate * options.seconds
    with subprocess.Popen(
        serve, env=env, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as service:
        assert service.stdout
        try:
            port = int(re.findall(rb":(\d+)/", service.stdout.readline())[0])
            ingester.start()
            latencies = asyncio.run(deliver(port, options.rate, count, options.bytes))
            status = Path(f"/proc/{service.pid}/status").read_text()
        finally:
            service.kill()
            stop.set()
    ingester.join()
    with contextlib.closing(sqlite3.connect(folder / "state/inbox.db")) as inbox:
        [stored] = inbox.execute("SELECT count(DISTINCT guid) FROM deliveries").fetchone()
    megabytes = int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) * 1024 / 1e6
    p50, p99, worst = (latencies[int(part * (count - 1))] * 1000 for part in (0.5, 0.99, 1))
    print(f"{count} deliveries of {options.bytes} bytes at {options.rate} a second")
    print(f"{stored} in the inbox after SIGKILL; {sum(ingested)} results ingested meanwhile")
    print(f"latency: p50 {p50:.1f} ms, p99 {p99:.1f} ms, worst {worst:.1f} ms")
    print(f"peak memory of the service: {megabytes:.0f} MB")
    return bool(stored == count and ingested and p99 < 50 and megabytes < 100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--regraft", type=Path, default=Path("build/bin/regraft"))
    parser.add_argument("--rate", type=int, default=1000)
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--bytes", type=int, default=30_000)
    parser.add_argument("--folder", help="where the databases go (default: the temporary folder)")
    options = parser.parse_args()
    # A port that is taken and refuses connections stands for a forge that is down.
    with tempfile.TemporaryDirectory(dir=options.folder) as folder, socket.socket() as forge:
        forge.bind(("127.0.0.1", 0))
        write_inputs(Path(folder), forge.getsockname()[1])
        if not measure(options, Path(folder)):
            sys.exit("missed a target: all stored, p99 under 50 ms, under 100 MB")


if __name__ == "__main__":
    main()
