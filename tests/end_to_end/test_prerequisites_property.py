"""On random histories, prerequisites are found, suffice, and hold nothing needless.

REGRAFT_PICK_SEED makes another run.
"""

import json
import os
import random

CASES = 24
COMMITS = 9
SEED = int(os.environ.get("REGRAFT_PICK_SEED", "1"))


def change(rng, files):
    """A few edits of one or two files; now and then a file is added or moved."""
    new = {path: list(lines) for path, lines in files.items()}
    fresh = lambda count: [f"statement {rng.randrange(10**9)};" for _ in range(count)]  # noqa: E731
    name, kind = f"d{rng.randrange(3)}/f{rng.randrange(10**9)}", rng.random()
    if kind < 0.1:
        new[name] = fresh(30)
    elif kind < 0.2:
        new[name] = new.pop(rng.choice(sorted(new)))
    else:
        for _ in range(rng.randint(1, 3)):
            lines = new[rng.choice(sorted(new))]
            start = rng.randrange(len(lines))
            removed = rng.randint(0, 2)
            lines[start : start + removed] = fresh(rng.randint(0 if removed else 1, 3))
    return new


def import_commands(branch, files, number):
    text = f"commit refs/heads/{branch}\ncommitter A <a@example.com> {number + 1} +0000\n"
    text += f"data {len(str(number))}\n{number}\ndeleteall\n"
    for path, lines in files.items():
        data = "".join(line + "\n" for line in lines)
        text += f"M 100644 inline {path}\ndata {len(data)}\n{data}\n"
    return text


def test_prerequisites_suffice_and_none_can_be_left_out(box):
    rng = random.Random(SEED)
    stream = ""
    for n in range(CASES):
        files = {f"d0/{name}": [f"{name} {n} {line};" for line in range(30)] for name in "ab"}
        stream += import_commands(f"rel{n}", files, 0)
        stream += f"reset refs/heads/trunk{n}\nfrom refs/heads/rel{n}\n"
        for number in range(1, COMMITS + 1):
            files = change(rng, files)
            stream += import_commands(f"trunk{n}", files, number)
    box.git("init", "-q", "--bare", "repo")
    box.git("-C", "repo", "fast-import", "--quiet", stdin=stream)

    def applies(commits, n):
        reply = box.regraft("-C", "repo", "pick", *commits, f"trunk{n}", "--onto", f"rel{n}")
        return json.loads(reply.out)["status"] != "conflict"

    sizes = []
    for n in range(CASES):
        names = (f"trunk{n}", "--from", f"trunk{n}", "--onto", f"rel{n}")
        reply = box.regraft("-C", "repo", "backport", "--no-verify", "--search-time", "4m", *names)
        (result,) = json.loads(reply.out)["backports"]
        if result["status"] != "conflict":
            continue
        needed = result["prerequisites"]
        assert applies(needed, n), n  # The branch is trunk's ancestor, so there is an answer.
        for commit in needed:
            assert not applies([other for other in needed if other != commit], n), n
        sizes.append(len(needed))
    assert len(sizes) >= CASES // 4, "the histories are too tame"
    assert max(sizes) >= 3
