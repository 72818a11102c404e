"""Adds up JUnit reports and names what skipped. In CI only a test that needs a GPU may skip."""

import os
import sys
from collections import Counter
from xml.etree import ElementTree


def reason_to_skip(case: ElementTree.Element) -> str | None:
    skipped = case.find("skipped")
    if skipped is None:
        return None
    # CTest keeps the reason only in the test's output.
    return " ".join((case.findtext("system-out") or skipped.get("message") or "").split())


def main(reports: list[str]) -> int:
    counts: Counter[str] = Counter()
    for report in reports:
        for case in ElementTree.parse(report).iter("testcase"):
            reason = reason_to_skip(case)
            if case.find("failure") is not None or case.find("error") is not None:
                outcome = "failed"
            elif reason is None:
                outcome = "passed"
            elif os.environ.get("CI") == "true" and "GPU" not in reason:
                outcome = "failed"
            else:
                outcome = "skipped"
            counts[outcome] += 1
            if outcome != "passed":
                print(f"{outcome}: {case.get('name')} {(reason or '')[:200]}")
    print(f"{counts['passed']} passed, {counts['failed']} failed, {counts['skipped']} skipped")
    return 0 if counts["passed"] and not counts["failed"] else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
