"""A pytest suite that imports the project from anywhere but its checkout is undecided."""

import shutil

import pytest
from support.frameworks import PYTEST
from support.jobs import Project, project, verdicts
from support.sandbox import FINE, REGRESSION, UNDECIDED

ADD = "def add(a, b):\n    return a + b\n"
FILES = {
    "pyproject.toml": '[project]\nname = "Shop-Tools"\n',
    "src/shop/__init__.py": ADD,
    "tests/test_shop.py": "import shop\ndef test_add(): assert shop.add(1, 2) == 3\n",
}
BREAK = {"src/shop/__init__.py": ADD.replace("+", "-")}
SITE = "lib/site-packages"


def importing_from(box, folder, files=FILES, platform=None):
    env = {"PYTHONPATH": str(box.dir / folder)}
    return Project(box, project(f"{PYTEST} tests", platform, kind="pytest", env=env), files)


def install(box, distribution, path, content):
    box.write(f"{SITE}/{path}", content)
    box.write(f"{SITE}/{distribution}-1.0.dist-info/RECORD", f"{path},,\n")


def expect_wrong_code(result, words):
    assert verdicts(result) == {"(suite)": "inconclusive"}
    assert "put the checkout on PYTHONPATH" in result["tests"][0]["reason"]
    assert words in result["tests"][0]["message"]


@pytest.mark.parametrize("tree", ["repo", "another"])
def test_another_source_tree_is_never_accepted(box, tree):
    """The user's own clone holds exactly head's files, and would stand in for base too."""
    repo = importing_from(box, f"{tree}/src")
    shutil.copytree(repo.path, box.dir / "another", ignore=shutil.ignore_patterns(".git"))
    result = repo.verify(BREAK, UNDECIDED)
    expect_wrong_code(result, f"shop was imported from {box.dir}/{tree}/src/shop, which is another")


@pytest.mark.parametrize("with_record", [True, False])
def test_a_stale_copy_is_noticed_and_an_equal_one_accepted(box, with_record):
    install(box, "shop_tools", "shop/__init__.py", ADD)
    if not with_record:
        shutil.rmtree(box.dir / SITE / "shop_tools-1.0.dist-info")
    repo = importing_from(box, SITE)
    assert repo.verify(None, FINE)["counts"]["passed"] == 1
    expect_wrong_code(repo.verify(BREAK, UNDECIDED), "a copy that this commit's build did not")


def test_what_the_build_installed_is_right_code(box):
    module = box.write(f"{SITE}/shop/__init__.py", "")
    build = f"(echo '# Generated.'; cat src/shop/__init__.py) >{module}"
    repo = importing_from(box, SITE, platform={"build": build})
    assert verdicts(repo.verify(BREAK, REGRESSION)) == {"tests.test_shop.test_add": "regression"}


def test_other_peoples_packages_of_the_same_name_raise_no_alarm(box):
    install(box, "six", "six.py", "VERSION = 2\n")
    install(box, "utils", "utils/__init__.py", "def first(items): return items[0]\n")
    install(box, "dep", "dep/__init__.py", "VERSION = 2\n")
    box.write(f"{SITE}/helpers.py", "class Unrelated: ...\n")
    files = FILES | {
        "src/six.py": "VERSION = 1\n",
        "tools/utils/__init__.py": ADD,
        "tools/helpers.py": ADD,
        "tools/json.py": ADD,
        "third_party/dep/setup.py": "setup(name='dep')\n",
        "third_party/dep/dep/__init__.py": "VERSION = 1\n",
        "tests/test_shop.py": "import dep, helpers, json, six, utils\ndef test_fine(): pass\n",
    }
    assert importing_from(box, SITE, files).verify(None, FINE)["counts"]["passed"] == 1
