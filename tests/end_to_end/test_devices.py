"""Partitioned GPUs, against stand-ins that follow the vendors' runtimes."""

import pytest
from support.jobs import Project, lines_of, project, site, stand_in
from support.sandbox import UNDECIDED

# Four partitions with one UUID, which ROCr takes for a bad entry.
MI300 = """#!/bin/sh
echo 'ROCk module version 6.8.5 is loaded'
for entry in $(echo "${{ROCR_VISIBLE_DEVICES-0,1,2,3}}" | tr , ' '); do
  case $entry in [0-3]) ;; *) break ;; esac
  echo "Agent $entry
  Name: gfx942
  Uuid: GPU-{name}
  Marketing Name: AMD Instinct MI300X
  Device Type: GPU
  Wavefront Size: 64(0x40)"
done
"""
MIG = """#!/bin/sh
case $1 in
  -L) echo "GPU 0: T4 (UUID: GPU-{name}-0)
GPU 1: A100 (UUID: GPU-{name}-1)
  MIG 3g.40gb     Device  0: (UUID: MIG-GPU-{name}-1/1/0)
  MIG 3g.40gb     Device  1: (UUID: MIG-GPU-{name}-1/2/0)" ;;
  -q) echo '<nvidia_smi_log/>' ;;
  *) echo "0, GPU-{name}-0, 7.5, 460, 0, T4
1, GPU-{name}-1, 8.0, 460, 0, A100" ;;
esac
"""


@pytest.mark.parametrize(
    ("slots", "env", "count", "ids"),
    [
        (1, {}, 4, "0,1,2,3"),
        (4, {}, 1, None),
        (1, {"ROCR_VISIBLE_DEVICES": "2"}, 1, "2"),
        (1, {"CUDA_VISIBLE_DEVICES": "3"}, 1, "3"),
    ],
)
def test_a_job_sees_its_partitions_of_an_mi300(box, slots, env, count, ids):
    stand_in(box, "rocminfo", MI300)
    run = f"(rocminfo | grep -c MI300X; echo $ROCR_VISIBLE_DEVICES) >{box.dir}/seen"
    options = site(box, {"name": "here", "slots": slots})
    Project(box, project(run, {"needs": ["gfx942"]}), options=options).verify(env=env)
    seen = lines_of(box.dir / "seen")
    assert seen[0] == str(count)
    assert seen[1] == ids or ids is None


def test_a_job_gets_one_mig_instance_of_the_card_that_it_needs(box):
    stand_in(box, "nvidia-smi", MIG)
    run = f"echo $CUDA_DEVICE_ORDER $CUDA_VISIBLE_DEVICES >{box.dir}/seen"
    options = site(box, {"name": "here"})
    Project(box, project(run, {"needs": ["sm80"]}), options=options).verify()
    (seen,) = lines_of(box.dir / "seen")
    assert seen.startswith("PCI_BUS_ID MIG-")
    assert seen.endswith("-1/1/0")


def test_an_index_among_unlike_cards_gives_the_job_the_card_that_is_reported(box):
    stand_in(box, "nvidia-smi", MIG)
    run = f"echo $CUDA_VISIBLE_DEVICES >{box.dir}/seen"
    runner = {"name": "here", "labels": ["sm75"], "command": ["env", "CUDA_VISIBLE_DEVICES=0"]}
    Project(box, project(run, {"needs": ["sm75"]}), options=site(box, runner)).verify()
    (seen,) = lines_of(box.dir / "seen")
    assert seen.startswith("GPU-")
    assert seen.endswith("-0")


def test_a_user_who_cannot_open_kfd_is_told_of_the_group(box):
    said = "ROCk module is loaded\nUnable to open /dev/kfd read-write: Permission denied"
    stand_in(box, "rocminfo", f"#!/bin/sh\necho '{said}'; exit 1\n")
    options = site(box, {"name": "here", "labels": ["rocm"]})
    problem = box.regraft("runners", *options).json(UNDECIDED)["runners"][0]["problem"]
    assert "Permission denied" in problem
    assert "`render`" in problem
    assert "ROCk" not in problem
