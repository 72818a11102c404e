"""Real git repositories, built commit by commit."""

import shutil


def numbered(name, **edits):
    """A file of thirty distinct lines; `l7="x"` replaces the seventh."""
    return "".join(edits.get(f"l{n}", f"{name} {n}") + "\n" for n in range(1, 31))


class Repo:
    """A work tree on `main`, with a branch `rel` at its first commit, `root`."""

    def __init__(self, box, files=None, name="repo", object_format=None):
        self.box = box
        self.path = box.dir / name
        self._clock = 1_750_000_000
        chosen = [f"--object-format={object_format}"] if object_format else []
        box.git("init", "-q", "-b", "main", *chosen, self.path)
        self.root = self.commit("Start", {"README": "A project.\n"} | (files or {}))
        self.git("branch", "rel")

    def git(self, *args, **options):
        return self.box.git("-C", self.path, *args, **options)

    def regraft(self, *args, **options):
        """With --json."""
        return self.box.regraft("-C", self.path, *args, **options)

    def regraft_text(self, *args, **options):
        return self.box.regraft_text("-C", self.path, *args, **options)

    def id(self, revision):
        return self.git("rev-parse", "--verify", revision)

    def commit(self, message, files, branch="main"):
        """None deletes a path, and a file that starts with `#!` is executable."""
        if branch != "main":
            self.git("switch", "-q", branch)
        for name, content in files.items():
            path = self.path / name
            if content is not None:
                self.box.write(path, content, executable=content[:2] in ("#!", b"#!"))
            elif path.is_dir():
                shutil.rmtree(path)
            else:
                path.unlink()
        self._clock += 60
        dates = {f"GIT_{role}_DATE": f"{self._clock} +0000" for role in ("AUTHOR", "COMMITTER")}
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-F", "-", stdin=message, env=dates)
        commit = self.id("HEAD")
        if branch != "main":
            self.git("switch", "-q", "main")
        return commit
