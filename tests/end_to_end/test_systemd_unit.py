"""config/regraft.service, on a machine that is set up as docs/service.md says.

No systemd runs here: the test does what each setting says, and fails on one that it does not know.
"""

import configparser
import os
import re
import shlex
import signal
import tomllib

import pytest
from support.sandbox import BAD_INPUT, REGRAFT, ROOT, need_program, skip_without, wait_until

pytestmark = pytest.mark.unsanitized

SYSTEMD_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
# Changes to /etc and /var stay in this mount namespace. The program lies where a build from source
# installs it.
MACHINE = """mount -t tmpfs layers layers; mkdir layers/upper layers/work
mount -t overlay -o lowerdir=/etc,upperdir=layers/upper,workdir=layers/work etc /etc
sed -i /^regraft:/d /etc/passwd /etc/group /etc/shadow /etc/gshadow
mount -t tmpfs log /var/log; mount --bind lib /var/lib
exec 3<"$0"; mount -t tmpfs -o mode=755 bin /usr/local/bin; install /dev/fd/3 /usr/local/bin/regraft
echo ready; exec sleep 1h"""
MOUNTS = {
    ("ProtectHome", "yes"): "for at in /home /root; do mount -t tmpfs -o ro,mode=0 no $at; done",
    ("PrivateTmp", "yes"): "for at in /tmp /var/tmp; do mount -t tmpfs tmp $at; done",
    ("ProtectSystem", "strict"): "for at in / /etc /var/lib; do mount -o remount,bind,ro $at; done",
}
# These are for systemd to obey, and change nothing that the process can do.
SUPERVISION = {"Type", "Restart", "RestartSec", "KillMode", "OOMPolicy"}


def read_unit():
    unit = configparser.ConfigParser(interpolation=None)
    unit.optionxform = str
    unit.read(ROOT / "config/regraft.service")
    return dict(unit["Service"])


def confinement(unit):
    """The words to put before a command. It takes from `unit` the settings that it obeys."""
    user, state = unit.pop("User"), "/var/lib/" + unit.pop("StateDirectory")
    groups = unit.pop("SupplementaryGroups").replace(" ", ",")
    privileges = {"yes": "--no-new-privs"}[unit.pop("NoNewPrivileges")]
    steps = [
        f"cd /; umask {unit.pop('UMask')}",
        f"install -d -o {user} -g {user} -m {unit.pop('StateDirectoryMode')} {state}",
        f"mount --bind {state} {state}",
        *(MOUNTS[name, unit.pop(name)] for name, _ in MOUNTS),
        # As systemd does, where it may not raise the limit so far.
        f"ulimit -n {unit.pop('LimitNOFILE')} 2>/dev/null || ulimit -n $(ulimit -Hn)",
        f"exec env -i PATH={SYSTEMD_PATH} USER={user} HOME=$(getent passwd {user} | cut -d: -f6) "
        f"$(cat {unit.pop('EnvironmentFile')}) "
        f'setpriv --reuid {user} --regid {user} --groups {groups} {privileges} "$@"',
    ]
    return ["unshare", "--mount", "sh", "-ec", "\n".join(steps), "sh"]


def documented_commands():
    page = (ROOT / "docs/service.md").read_text().replace("\\\n", "")
    section = page.partition("### 2. The site file and the unit")[2].partition("\n### ")[0]
    lines = re.findall(r"^sudo .*", section, re.MULTILINE)
    examples = "/usr/share/doc/regraft/examples"
    return [shlex.split(line.replace(examples, f"{ROOT}/config"), True)[1:] for line in lines]


@pytest.fixture
def inside(box):
    """The words that run a command on the machine."""
    for program in ("bwrap", "setpriv", "useradd"):
        need_program(program)
    if os.geteuid() != 0 or box.run("unshare", "--mount", "true").status != 0:
        skip_without("root and mount namespaces")
    for folder in ("layers", "lib"):
        (box.dir / folder).mkdir()
    holder = box.start("unshare", "--mount", "sh", "-ec", MACHINE, REGRAFT)
    wait_until(lambda: holder.poll() is not None or "ready" in holder.log.read_text(), "mounts")
    assert holder.poll() is None, holder.log.read_text()
    return ["nsenter", f"--mount=/proc/{holder.pid}/ns/mnt"]


def test_systemd_finds_no_fault_in_it(box, inside):
    analyze = need_program("systemd-analyze")
    reply = box.run(*inside, analyze, "verify", ROOT / "config/regraft.service").expect()
    assert "regraft" not in reply.out + reply.err  # An unknown setting is only a warning.


def test_its_command_verifies_a_backport_in_the_sandbox_and_stops_cleanly(box, hub, site, inside):
    unit = read_unit()
    command, secrets = shlex.split(unit.pop("ExecStart")), unit["EnvironmentFile"]
    as_service = [*inside, *confinement(unit)]
    patience, bad_site = int(unit.pop("TimeoutStopSec")), int(unit.pop("RestartPreventExitStatus"))
    assert unit.keys() <= SUPERVISION
    example = (ROOT / "config/site.toml").read_text()
    assert patience > int(re.search(r'drain_timeout = "(\d+)s"', example)[1])

    *setting_up, doctor, enable, token = documented_commands()
    for each in setting_up:
        box.run(*inside, *each).expect()
    assert enable == ["systemctl", "enable", "--now", "regraft"]

    # The example lacks its secrets, and starting again would not mend that.
    assert box.run(*as_service, *command).status == bad_site == BAD_INPUT

    hub.secret = "0123456789abcdef" * 4
    kept = tomllib.loads(example)
    site.top, site.runner = {"state_dir": kept["state_dir"]}, None
    site.settings = kept["service"] | {"listen": "127.0.0.1:0"}
    site.state = box.dir / kept["state_dir"].removeprefix("/var/")
    for path, text in (
        (command[-1], site.write_site().read_text()),
        (secrets, f"FORGE_TOKEN={hub.token}\nHOOK_SECRET={hub.secret}\n"),
    ):
        box.run(*inside, "tee", path, stdin=text).expect()
    assert f"EnvironmentFile={secrets}" in doctor
    assert "sandboxed" in box.run(*as_service, *doctor[doctor.index("regraft") :]).expect().out

    site.start_as(*as_service, *command).settle()
    source = hub.propose("Break it", {"value.txt": "BROKEN\n"})
    hub.label(source, "backport rel")
    hub.merge(source)
    site.settle()
    assert hub.states(hub.backports()[0].sha)["regraft"] == "failure"
    box.dir.chmod(0o700)  # As is the home of whoever runs sudo.
    made = box.run(
        *inside, "env", "-C", box.dir, "runuser", *token[:2], "--", *token[2:], "--json"
    ).json()
    assert site.request("GET", "/runs/1").status == 401
    assert b"regression" in site.request("GET", "/runs/1", token=made["token"]).body

    site.process.send_signal(signal.SIGTERM)  # The unit names no other KillSignal.
    assert site.process.wait(patience) == 0 and site.events("stopped")
