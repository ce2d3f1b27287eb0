"""A Linux device for tests: a real sshd on the loopback of a private network. It needs root.

    with Network() as network, Sshd(network, tmp_path / "dut") as device:
        sonde.run("record", *device.options, "--", "true")

While the network is open, this thread and every process that it starts are inside it. Each device has its own
processes, /tmp, /var/tmp, /run, users, machine id and boot id, and sees the rest of this machine's files.
"""
import contextlib
import os
import shutil
import signal
import subprocess
import uuid
from pathlib import Path

from support.cli import ROOT
from support.machine import CLONE_NEWNET, Machine, call_libc, require_namespaces
from support.waiting import wait_until

USERS = """root:x:0:0::/run/home:/bin/sh
guest:x:4242:4242::/run/home:/bin/sh
sshd:x:4243:4243::/run/sshd:/usr/sbin/nologin
"""
SHADOW = "root:*:::::::\nguest:*:::::::\n"
# The device's first process. It reaps orphans, and when its input closes, it and all the others end.
BOOT = """set -e
cd "$1"
mount -t tmpfs -o mode=755 tmpfs /run
mount -t tmpfs tmpfs /dev/shm
mkdir /run/sshd /run/home
install -m 644 user_key.pub /run/authorized_keys
mount --bind home /run/home
mount --bind boot_id /proc/sys/kernel/random/boot_id
mount --bind passwd /etc/passwd
mount --bind shadow /etc/shadow
[ ! -e /etc/machine-id ] || mount --bind machine-id /etc/machine-id
hostname "$2"
mount -t tmpfs -o mode=755 tmpfs /var
mkdir /var/tmp /var/empty # some builds of sshd need the second
mount --bind var-tmp /var/tmp
if [ -n "$3" ]; then
  mount -o remount,bind,nosymfollow,noexec /var/tmp
  mount --bind "$3" /usr/bin/mkfifo
fi
# Programs name files in /tmp after their pids, which are much the same on every device. So only the folders that hold
# the tests' files and tools are shared.
shift 3
mkdir /run/tmp
mount -t tmpfs tmpfs /run/tmp
for shared; do
  mkdir "/run$shared"
  mount --rbind "$shared" "/run$shared"
done
mount --move /run/tmp /tmp
echo up
exec env --ignore-signal=CHLD cat
"""
CHROMEOS_MKFIFO = Path(__file__).resolve().parents[1] / "faults/chromeos-mkfifo"
# The device has whichever versions of sshd and perf come first on this PATH.
SSHD = shutil.which("sshd", path=os.environ["PATH"] + ":/usr/sbin")
DEVICE_PATH = f"{Path(shutil.which('perf') or '/usr/bin/perf').parent}:/usr/bin:/bin:/usr/sbin"


def folders_in_tmp(*paths):
    """The folders at the top of /tmp that hold any of the paths."""
    tops = {Path(*path.parts[:3]) for path in map(Path, paths) if Path("/tmp") in path.parents}
    return sorted(filter(Path.is_dir, tops))


class Network:
    """A network namespace with nothing but loopback."""

    def __enter__(self):
        require_namespaces()
        self.outside = os.open("/proc/thread-self/ns/net", os.O_RDONLY)
        call_libc("unshare", CLONE_NEWNET)
        subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
        self.next_port = 2200
        return self

    def __exit__(self, *_):
        call_libc("setns", self.outside, CLONE_NEWNET)
        os.close(self.outside)

    def take_port(self):
        self.next_port += 1
        return self.next_port


class Sshd(Machine):
    """`environment` is given to every session. The users are root and guest.

    With `chromeos`, /var/tmp allows neither symbolic links nor FIFOs, and each boot has a new machine id.
    """

    def __init__(self, network, folder, name="dut", environment=None, chromeos=False):
        self.chromeos = chromeos
        self.folder, self.name, self.port = Path(folder), name, network.take_port()
        self.var_tmp, self.home = self.folder / "var-tmp", self.folder / "home"
        self.config, self.log = self.folder / "ssh_config", self.folder / "sshd.log"
        self.address = f"ssh://{name}"
        self.options = ["--on", self.address, "--ssh-config", str(self.config)]
        self.shared = folders_in_tmp(self.folder, ROOT, *":".join(os.environ.values()).split(":"))
        self._make_files()
        self._configure({"PATH": DEVICE_PATH, **(environment or {})})

    def _make_files(self):
        self.home.mkdir(parents=True)
        self.var_tmp.mkdir()
        self.var_tmp.chmod(0o1777)
        for name, text in {"passwd": USERS, "shadow": SHADOW, "machine-id": uuid.uuid4().hex, "sshd.log": ""}.items():
            (self.folder / name).write_text(text)
        for key in "host_key", "user_key":
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key], check=True)
        (self.folder / "known_hosts").write_text(f"{self.name} {(self.folder / 'host_key.pub').read_text()}")

    def _configure(self, environment):
        settings = " ".join(f'"{name}={value}"' for name, value in environment.items())
        (self.folder / "sshd_config").write_text(f"""ListenAddress 127.0.0.1:{self.port}
ListenAddress [::1]:{self.port}
HostKey {self.folder}/host_key
AuthorizedKeysFile /run/authorized_keys
PidFile none
StrictModes no
PasswordAuthentication no
KbdInteractiveAuthentication no
SetEnv {settings}
""")
        self.config.write_text(f"""Host {self.name}
  HostName 127.0.0.1
  Port {self.port}
  User root
  HostKeyAlias {self.name}
  IdentityFile {self.folder}/user_key
  IdentitiesOnly yes
  IdentityAgent none
  UserKnownHostsFile {self.folder}/known_hosts
  GlobalKnownHostsFile /dev/null
""")

    def __enter__(self):
        self.power_on()
        return self

    def __exit__(self, *_):
        self.power_off()

    def power_on(self):
        """/var/tmp is as it was left, and the boot id is new."""
        (self.folder / "boot_id").write_text(f"{uuid.uuid4()}\n")
        if self.chromeos:
            self.renew_machine_id()
        self.machine = subprocess.Popen(
            ["unshare", "--mount", "--uts", "--pid", "--fork", "--mount-proc", "sh", "-c", BOOT, "sh", self.folder,
             self.name, CHROMEOS_MKFIFO if self.chromeos else "", *self.shared],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True)
        assert self.machine.stdout.readline() == b"up\n"
        self.find_init()
        self.restore_link()

    def renew_machine_id(self):
        (self.folder / "machine-id").write_text(uuid.uuid4().hex)

    def inside(self, *command):
        """The words that run a command on the device without ssh."""
        return ["nsenter", "--target", str(self.init), "--mount", "--uts", "--pid", "--net", *map(str, command)]

    def shell(self, script):
        return subprocess.run(self.inside("sh", "-ec", script), check=True, stdout=subprocess.PIPE, text=True).stdout

    def processes(self):
        """The names of the device's live processes by their pids on this machine, without its first."""
        namespace, found = os.readlink(f"/proc/{self.init}/ns/pid"), {}
        for entry in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                name, _, rest = (entry / "stat").read_text().partition("(")[2].rpartition(") ")
                if os.readlink(entry / "ns/pid") == namespace and rest[0] != "Z" and int(entry.name) != self.init:
                    found[int(entry.name)] = name
        return found

    def _signal_sshd(self, number):
        for pid, name in self.processes().items():
            if name.startswith("sshd"):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, number)

    def cut_link(self):
        """Closes every connection, and refuses new ones."""
        def is_gone():
            self._signal_sshd(signal.SIGKILL)
            return not any(name.startswith("sshd") for name in self.processes().values())
        wait_until(is_gone, "sshd to end")

    def silence_link(self):
        """Nothing is answered and nothing is closed, as when a cable is pulled."""
        self._signal_sshd(signal.SIGSTOP)

    def restore_link(self):
        """Accepts connections again. Those from before are gone."""
        self.cut_link()
        ready = f"Server listening on 127.0.0.1 port {self.port}"
        before = self.log.read_text().count(ready)
        subprocess.run(self.inside(SSHD, "-f", self.folder / "sshd_config", "-E", self.log), check=True)
        wait_until(lambda: self.log.read_text().count(ready) > before, "sshd to listen")

    def connections(self):
        """How many have logged in so far."""
        return self.log.read_text().count("Accepted publickey")

    def leftovers(self):
        """The files in /tmp, /var/tmp and the home folder, Sonde's in /run, and the processes other than sshd."""
        root = Path(f"/proc/{self.init}/root")
        return [*self.var_tmp.iterdir(), *self.home.iterdir(), *(root / "run").glob("*sonde*"),
                *(path for path in (root / "tmp").iterdir() if Path("/tmp", path.name) not in self.shared),
                *(name for name in self.processes().values() if not name.startswith("sshd"))]
