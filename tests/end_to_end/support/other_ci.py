"""What the tests of platforms that another CI runs have in common."""

from support.fake_actions import job
from support.teams import FIX

ACTIONS = '[platform.gpu]\nci.workflow = "gpu.yml"\n'
JENKINS = '[platform.gpu]\nci.status = "ci/*"\n'
UPLOADS = "[platform.gpu]\nci.upload = true\n"
FAILS = ("Ring.Large", "the sum is wrong")
PASSES = job("test", "Ring.Large")


def opened(team, project, **options):
    """A pull request into `rel`, which the service has seen."""
    team.configure(project)
    team.start()
    pull = team.forge.propose("Fix", FIX, base="rel", **options)
    team.site.settle()
    return pull


def trial_merge(hub, pull, base, tree=None):
    tree = tree or hub.git("merge-tree", "--write-tree", base, pull.sha)
    merge = hub.git("commit-tree", "-p", base, "-p", pull.sha, "-m", "Merge", tree)
    hub.git("update-ref", f"refs/pull/{pull.number}/merge", merge)
    return merge
