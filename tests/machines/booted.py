"""A scratch system booted under qemu's software emulation, with no network. Commands go in by a serial port."""

import json
import socket
import subprocess
import time

_AGENT = """\
import json, subprocess
port = open("/dev/virtio-ports/agent", "r+b", buffering=0)
port.write(b"ready\\n")
for line in port:
    command = ["bash", "-euc", json.loads(line)]
    done = subprocess.run(command, input="", stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace")
    port.write(json.dumps([done.returncode, done.stdout[-12000:]]).encode() + b"\\n")
"""
_AGENT_UNIT = (
    "[Service]\nExecStart=python3 /srv/agent.py\nRestart=always\nRestartSec=2\n[Install]\nWantedBy=multi-user.target\n"
)


class Booted:
    def __init__(self, system):
        self.folder = system.root.parent
        system.write("/srv/agent.py", _AGENT)
        system.write("/etc/systemd/system/agent.service", _AGENT_UNIT)
        system.write("/etc/fstab", "/dev/vda / ext4 defaults 0 0\n/dev/vdb /boot/firmware vfat defaults 0 0\n")
        system.write("/etc/hostname", "localhost\n")
        system.run("systemctl --quiet enable agent; cp /vmlinuz /initrd.img /srv")
        self.kernel = ["-kernel", system / "/srv/vmlinuz", "-initrd", system / "/srv/initrd.img"]
        firmware = [str(file) for file in (system / "/boot/firmware").iterdir()]
        for command in (
            ["mkfs.ext4", "-q", "-d", system.root, "root.img", "6G"],
            ["mkfs.vfat", "-C", "boot.img", "32768"],
            ["mcopy", "-i", "boot.img", *firmware, "::"],
            ["mkfs.ext4", "-q", "data.img", "1G"],
        ):
            subprocess.run(command, cwd=self.folder, check=True, stdout=subprocess.DEVNULL)
        self.process = None

    def power_on(self):
        """Like a Pi's firmware, it hands the kernel the line in cmdline.txt."""
        line = subprocess.check_output(["mtype", "-i", "boot.img", "::cmdline.txt"], cwd=self.folder, text=True).strip()
        disks = [f"file={name}.img,if=virtio,format=raw" for name in ("root", "boot", "data")]
        machine = "-accel tcg -cpu Nehalem -m 2048 -nic none -display none -vga virtio -serial file:console.log"
        ports = "-chardev socket,id=a,path=agent,server=on,wait=on"
        ports += " -device virtio-serial -device virtserialport,chardev=a,name=agent"
        monitor = ["-monitor", "unix:monitor,server=on,wait=off"]
        command = ["qemu-system-x86_64", *machine.split(), *ports.split(), *monitor, *self.kernel, "-append", line]
        (self.folder / "agent").unlink(missing_ok=True)
        self.process = subprocess.Popen(
            command + [word for disk in disks for word in ("-drive", disk)], cwd=self.folder
        )
        while not (self.folder / "agent").exists():
            assert self.process.poll() is None
            time.sleep(0.2)
        self.port = self._connected("agent")
        self.port.readline()

    def _connected(self, name):
        with socket.socket(socket.AF_UNIX) as link:
            link.settimeout(1200)
            link.connect(str(self.folder / name))
            return link.makefile("rw")

    def pull_the_plug(self):
        self.process.kill()
        self.process.wait()
        self.port.close()

    def run(self, script, status=0):
        print(json.dumps(script), file=self.port, flush=True)
        returned, said = json.loads(self.port.readline())
        assert returned == status, said
        return said

    def wait_until(self, condition, seconds=240):
        logs = "journalctl --no-pager -n 50; exit 1"
        return self.run(f"until {condition}; do [ $SECONDS -lt {seconds} ] || {{ {logs}; }}; sleep 3; done")

    def screenshot(self):
        with self._connected("monitor") as monitor:
            print("screendump screen.ppm", file=monitor, flush=True)
            time.sleep(2)
        return self.folder / "screen.ppm"
