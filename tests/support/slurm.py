"""A Slurm cluster of one node: the real slurmctld and slurmd, with their own network, processes and host name."""
import subprocess

from support.machine import Machine, require_namespaces
from support.waiting import wait_until

CONFIGURATION = """ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/none
CredType=cred/none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SlurmdParameters=config_overrides
CommunicationParameters=NoAddrCache
MailProg=/bin/true
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
SlurmctldLogFile={folder}/slurmctld.log
SlurmdLogFile={folder}/slurmd.log
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=all Nodes=localhost Default=YES State=UP
"""
# getaddrinfo takes a machine with only 127.0.0.1 for one with no addresses.
BOOT = """hostname localhost
ip link set lo up
ip address add 192.0.2.1/32 dev lo
slurmctld
slurmd
echo up
exec env --ignore-signal=CHLD cat
"""


class Slurm(Machine):
    def __init__(self, folder):
        require_namespaces()
        folder.mkdir()
        (folder / "slurm.conf").write_text(CONFIGURATION.format(folder=folder))
        self.setting = f"SLURM_CONF={folder}/slurm.conf"

    def __enter__(self):
        self.machine = subprocess.Popen(
            ["env", self.setting, "unshare", "--net", "--uts", "--pid", "--fork", "--mount-proc", "sh", "-ec", BOOT],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self.machine.stdout.readline() == b"up\n"
        self.find_init()
        wait_until(lambda: "idle" in self.run("/", "sinfo").stdout, "the node")
        return self

    def __exit__(self, *_):
        self.power_off()

    def run(self, folder, *command):
        words = ["nsenter", "--target", self.init, "--mount", "--uts", "--pid", "--net", f"--wd={folder}", "env",
                 self.setting, *command]
        return subprocess.run(list(map(str, words)), stdin=subprocess.DEVNULL, capture_output=True, text=True,
                              timeout=240)
