"""Run as a script in Chromium's place: gives up what it can, and then becomes Chromium."""

import ctypes
import os
import pwd
import resource
import signal
import sys
from pathlib import Path

_CLONE_NEWNET, _CLONE_NEWUSER, _PR_SET_PDEATHSIG = 0x40000000, 0x10000000, 1
# Of each process. V8's own limit does not count array buffers or the DOM.
_MAX_BYTES = 2 * 2**30


def main(program: str, *flags: str) -> None:
    libc = ctypes.CDLL(None)
    # In place of Playwright's, which may lie where only root can look.
    profile = str(Path(__file__).with_name("profile"))
    Path(profile).mkdir(0o700)
    flags = (f"--user-data-dir={profile}", *(f for f in flags if "--user-data-dir=" not in f))
    user, group = os.geteuid(), os.getegid()
    # A network with no interface that is up. Where the kernel refuses, the flags still hold.
    if user == 0:
        libc.unshare(_CLONE_NEWNET)
        nobody = pwd.getpwnam("nobody")  # Chromium's sandbox does not work for root
        os.chown(profile, nobody.pw_uid, nobody.pw_gid)
        os.setgroups([])
        os.setgid(nobody.pw_gid)
        os.setuid(nobody.pw_uid)
    elif _allows_user_namespaces() and libc.unshare(_CLONE_NEWUSER | _CLONE_NEWNET) == 0:
        Path("/proc/self/setgroups").write_text("deny")
        Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
        Path("/proc/self/gid_map").write_text(f"{group} {group} 1")
    libc.prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    limits = (_MAX_BYTES, *resource.getrlimit(resource.RLIMIT_DATA))
    most = min(limit for limit in limits if limit != resource.RLIM_INFINITY)
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    os.chdir(profile)
    # None of the crawl's variables, which may hold passwords.
    os.execve(program, [program, *flags], {"PATH": os.defpath, "HOME": profile, "TMPDIR": profile})


def _allows_user_namespaces() -> bool:
    """Ubuntu lets a program make one, but takes from it what Chromium's sandbox needs."""
    switch = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
    return not switch.exists() or switch.read_text().strip() == "0"


if __name__ == "__main__":
    main(*sys.argv[1:])
