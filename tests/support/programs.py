"""Runs real programs, and fetches those that come from npm."""

import os
import subprocess
import tarfile

# Taken before the tests get a home folder of their own, which has no settings for npm or pip.
DEVELOPER = dict(os.environ)


def run(folder, *command, env=None):
    done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def npm_package(name, folder):
    archive = run(folder, "npm", "pack", "--silent", name, env=DEVELOPER).strip()
    with tarfile.open(folder / archive) as packed:
        for member in filter(tarfile.TarInfo.isfile, packed):
            (folder / member.name).parent.mkdir(parents=True, exist_ok=True)
            (folder / member.name).write_bytes(packed.extractfile(member).read())
    return folder / "package"
