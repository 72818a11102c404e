"""Prints results as Markdown, and remembers whether any check failed or target was missed."""

from collections.abc import Iterable, Sequence


class Report:
    def __init__(self) -> None:
        self.wrong: list[str] = []
        self.missed: list[str] = []

    def heading(self, text: str) -> None:
        print(f"\n## {text}\n", flush=True)

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        for cells in (columns, ["---"] * len(columns), *rows):
            print("| " + " | ".join(map(str, cells)) + " |")
        print(flush=True)

    def check(self, what: str, passed: bool) -> None:
        """Records a check of results. Only failures are printed."""
        if not passed:
            self.wrong.append(what)
            print(f"- WRONG: {what}", flush=True)

    def at_least(self, what: str, value: float, target: float) -> None:
        self._target(f"{what}: {value:.2f} (target: at least {target:g})", value >= target)

    def at_most(self, what: str, value: float, target: float) -> None:
        self._target(f"{what}: {value:.2f} (target: at most {target:g})", value <= target)

    def _target(self, line: str, met: bool) -> None:
        if not met:
            self.missed.append(line)
        print(f"- {line}" if met else f"- MISSED {line}", flush=True)
