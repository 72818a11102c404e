"""A two-node Slurm and two SSH servers, in a network namespace that has only loopback."""

import os
import socket

from support.sandbox import need_program, skip_without, wait_until

NODES = {"narrow": "wave32", "wide": "wave64"}
SLURM_CONF = """ClusterName=regraft
SlurmctldHost={host}(127.0.0.1)
SlurmUser=root
AuthInfo=socket={dir}/munge.socket
StateSaveLocation={dir}
SlurmctldPidFile={dir}/controller.pid
SlurmdPidFile={dir}/%n.pid
SlurmdSpoolDir={dir}/%n
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1
MailProg=/bin/true
KillWait=3
ReturnToService=2
NodeName=narrow Features=wave32 Port=7001 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=1
NodeName=wide Features=wave64 Port=7002 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=3
PartitionName=all Nodes=ALL Default=YES
PartitionName=cpu Nodes=narrow
PartitionName=gpu Nodes=wide
"""
SSHD_CONFIG = """ListenAddress {address}
HostKey {dir}/host_key
AuthorizedKeysFile {dir}/user_key.pub
PidFile none
StrictModes no
UsePAM no
PermitRootLogin yes
PasswordAuthentication no
SetEnv PATH={path} HOME={dir}
ForceCommand echo Welcome to {name}; eval "exec $SSH_ORIGINAL_COMMAND"
"""


class Cluster:
    """Its servers end with the box. A command reaches them when it starts with `inside`."""

    def __init__(self, box):
        self.box = box
        box.env["PATH"] += ":/usr/sbin:/sbin"
        if os.geteuid() != 0 or box.run("unshare", "--net", "true").status != 0:
            skip_without("root and network namespaces")
        # The resolver ignores IPv4 on a machine whose only address is 127.0.0.1.
        ip = need_program("ip")
        script = (
            f"{ip} link set lo up && {ip} addr add 127.0.0.2/8 dev lo && echo up && exec sleep 1h"
        )
        holder = box.start("unshare", "--net", "sh", "-c", script)
        wait_until(lambda: "up" in holder.log.read_text(), "the namespace")
        self.inside = ["nsenter", f"--net=/proc/{holder.pid}/ns/net"]

    def run(self, *argv):
        return self.box.run(*self.inside, *argv)

    def start(self, *argv):
        return self.box.start(*self.inside, *argv)

    def slurm_jobs(self):
        return self.run("squeue", "--noheader", "--format=%j %T").expect().out.splitlines()

    def start_slurm(self):
        """Returns a runner for each node."""
        for program in ("munged", "slurmctld", "slurmd", "srun"):
            need_program(program)
        folder = self.box.dir / "slurm"
        settings = SLURM_CONF.format(dir=folder, host=socket.gethostname().partition(".")[0])
        self.box.env["SLURM_CONF"] = str(self.box.write("slurm/slurm.conf", settings))
        self.box.write("slurm/munge.key", os.urandom(64)).chmod(0o600)
        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "seed", "log"))
        self.start("munged", "--foreground", "--force", f"--socket={folder}/munge.socket", *files)
        wait_until((folder / "munge.socket").exists, "munged")
        self.start("slurmctld", "-D")
        for node in NODES:
            self.start("slurmd", "-D", "-N", node)
        idle = ("sinfo", "--noheader", "--Node", "--states=idle", "--responding", "--format=%N")
        wait_until(
            lambda: self.run(*idle, "--partition=all").out.split() == list(NODES), "Slurm's nodes"
        )
        return [
            {"name": name, "labels": [label], "slurm": [f"--constraint={label}"]}
            for name, label in NODES.items()
        ]

    def start_ssh(self):
        """Returns a runner for each server."""
        sshd = need_program("sshd")
        folder = self.box.write("ssh/known_hosts", "").parent
        for key in ("host_key", "user_key"):
            self.box.run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key).expect()
        self.box.write("ssh/known_hosts", "* " + (folder / "host_key.pub").read_text())
        options = [
            "-F",
            "none",
            "-i",
            folder / "user_key",
            "-o",
            f"UserKnownHostsFile={folder}/known_hosts",
        ]
        runners = []
        for number, (name, label) in enumerate(NODES.items(), start=1):
            address = f"127.0.0.{number}"
            settings = SSHD_CONFIG.format(
                address=address, dir=folder, name=name, path=self.box.env["PATH"]
            )
            # sshd insists on a folder in /run, so it gets a /run of its own.
            script = f'mount -t tmpfs run /run && mkdir /run/sshd && exec {sshd} -D -e -f "$0"'
            server = self.start(
                "unshare", "--mount", "sh", "-c", script, self.box.write(f"ssh/{name}", settings)
            )
            wait_until(lambda log=server.log: "listening" in log.read_text(), "sshd")
            runners.append(
                {"name": name, "labels": [label], "ssh": address, "ssh_options": options}
            )
        return runners
