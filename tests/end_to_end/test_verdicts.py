"""Whose fault a failure is."""

import shutil

import pytest
from support.sandbox import FINE, REGRESSION, UNDECIDED
from support.scripted import (
    BUILT,
    CONFIG,
    Scripted,
    compare,
    cue,
    only_test,
    reasons_left_out,
    verdicts,
)

ILLEGAL = "CUDA error: an illegal memory access was encountered"
ECC = "CUDA error: uncorrectable ECC error encountered"
INVALID_READ = "========= Invalid __global__ read of size 8 bytes"


def test_a_base_on_record_is_neither_built_nor_run_when_head_passes(box):
    repo = Scripted(box, config=BUILT, files={"build.sh": f"touch {box.dir}/base-built\n"})
    repo.regraft("verify", "main").json()
    shutil.rmtree(repo.path / ".git/regraft/work")
    (box.dir / "base-built").unlink()
    repo.change(files={"build.sh": "true\n"})
    result = repo.verify().json()
    assert (result["counts"]["passed"], result["tests"]) == (2, [])
    assert not (box.dir / "base-built").exists()


def test_a_regression_carries_its_evidence(box):
    repo = Scripted(box, {"T": "P"})
    repo.change({"T": "F"})
    test = only_test(repo.verify().json(REGRESSION))
    assert test["head"] == {"runs": len(repo.runs("head")), "failures": len(repo.runs("head"))}
    assert test["base"] == {"runs": len(repo.runs("base")), "failures": 0}
    assert test["odds"] > 300
    assert test["message"] == "the sum is wrong"
    assert all(run == {"by_id": True, "tests": ["T"]} for run in repo.runs("head")[1:])


def test_many_failures_share_their_reruns(box):
    cases = {
        "Broken": ("P", "F", "regression"),
        "Old": ("F", "F", "preexisting"),
        "Flaky": ("PFP", "FPP", "flaky"),
        "WasFlaky": ("FPPP", "F", "regression"),
        "UnluckyBase": ("FF>P", "F", "regression"),
        "Enabled": ("S", "F", "regression"),
        "Different": ("F", cue("F", message="std::bad_alloc"), "inconclusive"),
        "ThenSkips": ("P", "F>S", "inconclusive"),
        "Skipped": ("S", "S", "skipped"),
        "NowSkipped": ("P", "S", "inconclusive"),
        "Numbers": (cue("F", message="at 0x7f10"), cue("F", message="at 0x5c28"), "preexisting"),
    }
    repo = Scripted(box, {name: case[0] for name, case in cases.items()})
    repo.change({name: case[1] for name, case in cases.items()} | {"New": "F"})
    wanted = {name: case[2] for name, case in cases.items()} | {"New": "regression"}
    assert verdicts(repo.verify().json(REGRESSION)) == wanted
    assert len(repo.runs("head")) < 30


@pytest.mark.parametrize(
    ("base", "head", "verdict"),
    [
        ("P", cue("F", alone="P"), "regression"),
        (cue("F", alone="P"), cue("F", alone="P"), "preexisting"),
        (cue("P", alone="F"), "F", "regression"),  # It needs its batch, and so fails alone anyway.
    ],
)
def test_a_failure_that_depends_on_its_batch(box, base, head, verdict):
    status = REGRESSION if verdict == "regression" else FINE
    test = only_test(compare(box, {"T": base}, {"T": head}).json(status))
    assert (test["verdict"], test["batch_only"]) == (verdict, True)


def test_frequent_failures_in_the_batch_are_not_cleared_by_passes_alone(box):
    reply = compare(box, {"T": "P"}, {"T": cue("FP", alone="P")}, "--max-reruns", "40")
    assert verdicts(reply.json(UNDECIDED)) == {"T": "inconclusive"}


@pytest.mark.parametrize("budget", [("--max-reruns", "2"), ("--rerun-time", "1ms")])
def test_a_spent_budget_decides_nothing(box, budget):
    test = only_test(compare(box, {"T": "P"}, {"T": "F"}, *budget).json(UNDECIDED))
    assert "budget" in test["reason"]
    assert test["head"]["runs"] + test["base"]["runs"] <= 4  # A first run a side, and two more.


def test_min_runs_finds_a_failure_that_one_run_misses(box):
    reply = compare(box, {"T": "P"}, {"T": "PP>F"}, config=CONFIG + "min_runs = 3\n")
    assert verdicts(reply.json(REGRESSION)) == {"T": "regression"}


def test_tests_after_a_gpu_fault_run_in_a_new_process(box):
    repo = Scripted(box, {"Faults": "P", "Hidden": "P"})
    repo.change({"Faults": cue("F", message=ILLEGAL, poisons=True), "Hidden": "F"})
    result = repo.verify().json(REGRESSION)
    assert {test["id"]: test["message"] for test in result["tests"]} == {
        "Faults": ILLEGAL,
        "Hidden": "the sum is wrong",
    }
    assert result["counts"]["passed"] == 2


def test_many_gpu_faults_take_two_processes_each(box):
    names = [f"T{n}" for n in range(20)]
    repo = Scripted(box, dict.fromkeys(names, "P"))
    repo.change(dict.fromkeys(names, cue("F", message=ILLEGAL, poisons=True)))
    assert verdicts(repo.verify().json(REGRESSION)) == dict.fromkeys(names, "regression")
    assert len(repo.runs("head")) < 3 * len(names)


def test_far_worse_numbers_are_not_preexisting(box):
    def off(count):
        return cue("F", message=f"Mismatched elements: {count} / 1000")

    reply = compare(box, {"Worse": off(1), "Same": off(1)}, {"Worse": off(1000), "Same": off(3)})
    assert verdicts(reply.json(REGRESSION)) == {"Worse": "regression", "Same": "preexisting"}


def test_a_spent_budget_passes_no_new_skip(box):
    reply = compare(box, {"T": "P"}, {"T": "S"}, "--max-reruns", "0")
    assert verdicts(reply.json(UNDECIDED)) == {"T": "inconclusive"}


def download_that_fails(box, *builds):
    """A build script that fails in these builds, counted from 1 over both sides."""
    return f"""echo >> {box.dir}/builds
case $(wc -l < {box.dir}/builds) in {"|".join(map(str, builds))})
  echo 'curl: (56) Recv failure: Connection reset by peer'; exit 56;;
esac
"""


def test_two_failed_downloads_are_no_regression(box):
    files = {"build.sh": download_that_fails(box, 1, 3)}
    assert verdicts(compare(box, {}, {}, config=BUILT, files=files).json()) == {"(build)": "flaky"}


def test_base_is_built_again_after_a_failed_download(box):
    files = {"build.sh": download_that_fails(box, 2)}
    reply = compare(box, {"T": "P"}, {"T": "F"}, config=BUILT, files=files)
    assert verdicts(reply.json(REGRESSION)) == {"T": "regression"}


def test_a_machines_failure_never_counts_against_a_test(box):
    result = compare(box, {"T": "P"}, {"T": cue("F>P", message=ECC)}).json()
    assert (result["counts"]["passed"], result["tests"]) == (3, [])


@pytest.mark.parametrize(
    ("base", "message", "verdict"),
    [
        ("P", ECC, "infrastructure"),
        ("P", "the licence server is down", "infrastructure"),
        ("F", "no CUDA-capable device is detected", "infrastructure"),
        ("F", "CUDA out of memory. Tried to allocate 2 GiB", "inconclusive"),
    ],
)
def test_wording_never_excuses_a_failure(box, base, message, verdict):
    config = CONFIG + '[[wording]]\npattern = "licen[cs]e server"\nmeans = "infrastructure"\n'
    sides = [{"T": cue(pattern, message=message)} for pattern in (base, "F")]
    assert verdicts(compare(box, *sides, config=config).json(UNDECIDED)) == {"T": verdict}


def test_a_new_test_is_not_blamed_for_a_missing_device(box):
    reply = compare(box, {}, {"T": cue("F", message="no ROCm-capable device is detected")})
    assert verdicts(reply.json(UNDECIDED)) == {"T": "inconclusive"}


def test_a_wording_pattern_that_does_not_compile_is_refused(box):
    config = CONFIG + '[[wording]]\npattern = "(("\nmeans = "poison"\n'
    assert "pattern" in compare(box, {}, {}, config=config).error()


def test_both_sides_are_compared_afresh_on_the_next_runner(box):
    runners = "".join(
        f'[[runner]]\nname = "{name}"\ncommand = ["env", "WHERE={name}"]\n' for name in "ab"
    )
    first = box.dir / "first"
    sick_one = f"[ -e {first} ] || echo $WHERE > {first}; [ $WHERE = $(cat {first}) ]"
    repo = Scripted(box, {"T": "P"})
    healthy = (repo.path / "run.sh").read_text()
    dies_on_rerun = f'if {sick_one} && [ -s "$REGRAFT_TESTS" ]; then echo "{ECC}"; exit 1; fi\n'
    repo.change({"T": "F"}, {"run.sh": dies_on_rerun + healthy})
    result = repo.verify("--site", box.write("site.toml", runners)).json(REGRESSION)
    assert result["platforms"][0]["runner"] != first.read_text().strip()
    assert only_test(result)["head"]["runs"] == len(repo.runs("head")) - 1
    assert "ECC" in reasons_left_out(result, blocks=False)


def test_a_sanitizers_finding_fails_the_test_that_was_running(box):
    test = only_test(compare(box, {"T": "P"}, {"T": cue("P", prints=INVALID_READ)}).json(1))
    assert (test["id"], test["message"]) == ("T", INVALID_READ)


@pytest.mark.parametrize(("errors", "status"), [(0, FINE), (2, REGRESSION)])
def test_a_finding_outside_any_test_fails_the_suite(box, errors, status):
    repo = Scripted(box)
    summary = f"echo '========= ERROR SUMMARY: {errors} errors'\n"
    repo.change(files={"run.sh": summary + (repo.path / "run.sh").read_text()})
    assert list(verdicts(repo.verify().json(status))) == ["(suite)"] * status


def test_scripts_that_only_end_alike_fail_differently(box):
    ending = "seq -f 'step %g' 100; echo failed; exit 1\n"
    repo = Scripted(box, config=CONFIG + "report = false\n", files={"run.sh": ending})
    repo.change(files={"run.sh": "echo 'FAILED: softmax'\n" + ending})
    assert verdicts(repo.verify().json(UNDECIDED)) == {"unit": "inconclusive"}


def proving(box, check):
    config = 'test_paths = ["tests/**"]\n' + CONFIG.replace("run.sh", "tests/run.sh")
    repo = Scripted(box, config=config + "report = false\n", files={"tests/run.sh": "true\n"})
    repo.change(files={"fix": "1\n", "tests/run.sh": check})
    return repo.verify("--prove")


def test_prove_shows_what_the_change_fixes(box):
    test = only_test(proving(box, "cat fix\n").json())
    assert (test["verdict"], test["base"]) == ("fixed", {"runs": 3, "failures": 3})
    assert "fix" in test["message"]


def test_prove_says_when_it_shows_nothing(box):
    assert "proof" in reasons_left_out(proving(box, "exit 0\n").json(), blocks=False)


def test_heads_tests_on_base_excuse_nothing(box):
    assert verdicts(proving(box, "exit 1\n").json(REGRESSION)) == {"unit": "regression"}
