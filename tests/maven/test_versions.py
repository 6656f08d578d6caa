import shutil
import subprocess
from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from newscrawler.maven.versions import version_key

RISING = """1.9 1.10 2.0-alpha 2.0-a1 2.0-beta-2 2.0-M1 2.0-rc1 2.0.CR2 2.0-rc10 2.0-SNAPSHOT
    2.0.Final 2.0-sp1 2.0-android 2.0-jre 2.0-1 2.0.1""".split()


def test_versions_rise_in_mavens_order():
    assert sorted(Random(1).sample(RISING, len(RISING)), key=version_key) == RISING
    assert version_key("2") == version_key("2.0.0.RELEASE") == version_key("2.0-ga")
    assert version_key("-" * 5000) < version_key("1-" * 5000)


@pytest.mark.slow
def test_maven_itself_agrees(needs):
    needs(None if shutil.which("mvn") else "Maven is not installed")
    libraries = Path(shutil.which("mvn")).resolve().parents[1] / "lib"
    random = Random(16)
    words = "0 0 1 1 2 10 alpha a b M rc CR SNAPSHOT Final ga sp jre".split()
    versions = [
        "1" + "".join(random.choice([".", "-", ""]) + w for w in random.choices(words, k=count))
        for count in random.choices(range(5), k=3000)
    ]
    tool = "org.apache.maven.artifact.versioning.ComparableVersion"
    command = ["java", "-cp", f"{libraries}/*", tool, *versions]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    theirs = [line.strip() for line in lines if line.startswith(" ")]
    signs = ("==", ">", "<")
    ours = [
        f"{a} {signs[(version_key(a) > version_key(b)) - (version_key(a) < version_key(b))]} {b}"
        for a, b in pairwise(versions)
    ]
    assert ours == theirs
