"""On random histories, `pick` gives what `git cherry-pick` gives in a real work tree.

REGRAFT_PICK_CASES and REGRAFT_PICK_SEED make a longer or another run.
"""

import json
import os
import random

CASES = int(os.environ.get("REGRAFT_PICK_CASES", "200"))
SEED = int(os.environ.get("REGRAFT_PICK_SEED", "1"))
FOLDERS = ("", "a/", "a/b/", "a.b/", "c/")
NAMES = ("x", "y", "z.c", "b", "a-")
OTHER_CHANGES = ("add", "add", "delete", "move", "copy", "folder", "mode", "link", "nest")
FILE, EXECUTABLE, SYMLINK = "100644", "100755", "120000"


class RandomProject:
    """A tree is a dictionary from paths to a mode and lines."""

    def __init__(self, rng):
        self.rng = rng
        self.repetition = rng.choice((0, 0.3, 0.7, 0.95))
        self.scale = rng.choice((1, 1, 5))  # Of files, and of the blocks that edits move.
        self.base = {}
        for _ in range(rng.randint(2, 6)):
            self.add(self.base)
        if rng.random() < 0.15:
            rule = rng.choice(("* merge=union", "x -merge", "a/** binary", "/c/* -merge"))
            self.base[".gitattributes"] = (FILE, [rule])
        self.busy = rng.choice(self.files(self.base))

    def lines(self, count):
        return [
            self.rng.choice(("}", "", "return;", "i++;"))
            if self.rng.random() < self.repetition
            else f"statement {self.rng.randrange(10**6)};"
            for _ in range(count)
        ]

    def files(self, tree):
        return sorted(path for path in tree if path != ".gitattributes")

    def put(self, tree, path, entry):
        for other in list(tree):
            if other.startswith(path + "/") or path.startswith(other + "/"):
                del tree[other]
        tree[path] = entry

    def new_path(self):
        return self.rng.choice(FOLDERS) + self.rng.choice(NAMES)

    def add(self, tree):
        self.put(tree, self.new_path(), (FILE, self.lines(self.scale * self.rng.randint(20, 70))))

    def edit(self, lines):
        start = self.rng.randint(0, len(lines))
        end = start + self.rng.randint(0, 6 * self.rng.choice((1, self.scale**2)))
        kind = self.rng.choice(("replace", "replace", "copy", "move"))
        if kind == "replace":
            return lines[:start] + self.lines(self.rng.randint(0, 3)) + lines[end:]
        rest = lines if kind == "copy" else lines[:start] + lines[end:]
        place = self.rng.randint(0, len(rest))
        return rest[:place] + lines[start:end] + rest[place:]

    def change(self, tree):
        rng = self.rng
        kind = rng.choice(("edit",) * 12 + OTHER_CHANGES)
        if kind == "add" or not self.files(tree):
            self.add(tree)
            return
        path = (
            self.busy if self.busy in tree and rng.random() < 0.7 else rng.choice(self.files(tree))
        )
        mode, lines = tree[path]
        if kind == "edit" and mode != SYMLINK:
            tree[path] = (mode, self.edit(lines))
        elif kind == "delete":
            del tree[path]
        elif kind in ("move", "copy", "nest"):
            entry = tree[path] if kind == "copy" else tree.pop(path)
            self.put(tree, path + "/x" if kind == "nest" else self.new_path(), entry)
        elif kind == "folder":
            old, new = rng.choice(FOLDERS[1:]), rng.choice(("d/", "c/", "e/f/"))
            for name, entry in [(p, tree.pop(p)) for p in sorted(tree) if p.startswith(old)]:
                self.put(tree, new + name[len(old) :], entry)
        elif kind == "mode" and mode != SYMLINK:
            tree[path] = (FILE if mode == EXECUTABLE else EXECUTABLE, lines)
        else:
            tree[path] = (SYMLINK, [f"target{rng.randrange(2)}"])

    def changed(self):
        tree = dict(self.base)
        for _ in range(self.rng.randint(1, 3)):
            self.change(tree)
        return tree

    def with_one_file_edited(self):
        """The base loses its other files."""
        self.base = {self.busy: self.base[self.busy]}
        mode, lines = self.base[self.busy]
        for _ in range(self.rng.randint(1, 3)):
            lines = self.edit(lines)
        return {self.busy: (mode, lines)}


def import_commands(branch, tree, parent):
    text = f"commit refs/heads/{branch}\ncommitter A <a@example.com> 1 +0000\ndata 1\nm\n"
    text += f"from refs/heads/{parent}\n" if parent else ""
    text += "deleteall\n"
    for path, (mode, lines) in tree.items():
        data = lines[0] if mode == SYMLINK else "".join(line + "\n" for line in lines)
        text += f"M {mode} inline {path}\ndata {len(data)}\n{data}\n"
    return text


CHERRY_PICK_ALL = """
cd repo
for n in $(seq 0 $(($1 - 1))); do
  git checkout -qf --detach "ours$n" || exit 1
  if git cherry-pick -n "theirs$n" >/dev/null 2>&1; then git write-tree; else echo conflict; fi
done
"""


def import_cases(box, count, change):
    """Makes the branches baseN, oursN and theirsN. Returns each one's commit and tree."""
    rng = random.Random(SEED)
    stream = []
    for n in range(count):
        project = RandomProject(rng)
        sides = {side: change(project) for side in ("ours", "theirs")}
        stream.append(import_commands(f"base{n}", project.base, None))
        stream += [import_commands(f"{side}{n}", tree, f"base{n}") for side, tree in sides.items()]
    box.git("init", "-q", "repo")
    box.git("-C", "repo", "fast-import", "--quiet", stdin="".join(stream))
    listing = box.git("-C", "repo", "branch", "--format=%(refname:short) %(objectname) %(tree)")
    return {name: (commit, tree) for name, commit, tree in map(str.split, listing.splitlines())}


def disagreements(box, tips, wanted):
    """`wanted` has git's tree, or "conflict", for each case."""
    cases = range(len(wanted))
    asked = "".join(f"{tips[f'theirs{n}'][0]} {tips[f'ours{n}'][0]}\n" for n in cases)
    reply = box.regraft("-C", "repo", "pick", "--stdin", stdin=asked, timeout=3000).expect()
    box.git("-C", "repo", "fsck", "--strict", "--no-dangling")
    assert 0.15 < wanted.count("conflict") / len(wanted) < 0.7, "the cases are too tame or too wild"
    wrong = []
    for n, answer in zip(cases, map(json.loads, reply.out.splitlines()), strict=True):
        if {conflict["kind"] for conflict in answer.get("conflicts", [])} == {"ambiguous rename"}:
            continue  # Here git guesses, and we refuse to.
        ours = {"picked": answer.get("tree"), "present": tips[f"ours{n}"][1]}
        if ours.get(answer["status"], answer["status"]) != wanted[n]:
            wrong.append((n, answer, wanted[n]))
    return wrong


def test_picks_equal_cherry_picks(box):
    tips = import_cases(box, CASES, RandomProject.changed)
    wanted = box.run("sh", "-c", CHERRY_PICK_ALL, "sh", CASES, timeout=3000).expect().out.split()
    assert not disagreements(box, tips, wanted)


def test_repeated_and_moved_text_is_aligned_as_git_aligns_it(box):
    cases = 4 * CASES
    tips = import_cases(box, cases, RandomProject.with_one_file_edited)
    asked = "".join(f"ours{n} theirs{n}\n" for n in range(cases))
    merge = ("merge-tree", "--stdin", "--name-only", "--no-messages")
    records = box.git("-C", "repo", *merge, stdin=asked).split("\0\0")[:-1]
    wanted = [record[2:] if record.startswith("1\0") else "conflict" for record in records]
    assert len(wanted) == cases
    assert not disagreements(box, tips, wanted)
