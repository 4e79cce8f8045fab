"""The README's start with uv, and wheels for other machines. These use the package index."""

import os
import re
import shlex
import subprocess
import sys
import urllib.request
from pathlib import Path

import pytest

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
VARIABLES = os.environ | {"MACOSX_DEPLOYMENT_TARGET": "13.0", "UV_SYSTEM_CERTS": "1"}


def uv():
    return pytest.importorskip("uv").find_uv_bin()


@pytest.mark.parametrize("python", ["3.11", "3.13"])
@pytest.mark.parametrize(
    "platform",
    [
        "x86_64-pc-windows-msvc",
        "x86_64-apple-darwin",
        "aarch64-apple-darwin",
        "aarch64-manylinux_2_28",
    ],
)
def test_the_app_installs_from_wheels_alone(platform, python):
    """An installer takes the latest releases, so it is not enough that older ones have wheels."""
    command = [uv(), "pip", "compile", "pyproject.toml", "--extra", "app", "--no-header"]
    command += ["--no-annotate", "--python-platform", platform, "--python-version", python]
    latest, from_wheels = (
        subprocess.check_output([*command, *more], cwd=ROOT, env=VARIABLES, text=True)
        for more in ([], ["--only-binary", ":all:"])
    )
    assert "numba==" in latest and latest.splitlines() == from_wheels.splitlines()


@pytest.mark.parametrize("source", ["clone", "git"])
def test_one_line_starts_the_app_with_uv(source, tmp_path):
    lines = re.findall("^uvx .*", (ROOT / "README.md").read_text("utf-8"), re.MULTILINE)
    assert lines == re.findall("^uvx .*", (ROOT / "README.zh.md").read_text("utf-8"), re.MULTILINE)
    (line,) = (each for each in lines if ("git+" in each) == (source == "git"))
    if source == "git" and not (ROOT / ".git").exists():
        pytest.skip("This copy is no git repository")
    words = shlex.split(line.replace("URL", ROOT.as_uri()))[1:]
    words[words.index("--python") + 1] = sys.executable  # so that no Python is downloaded
    command = [uv(), "tool", "run", *words, tmp_path, "--no-browser"]
    with subprocess.Popen(
        command, cwd=ROOT, env=VARIABLES, stdout=subprocess.PIPE, text=True
    ) as app:
        try:
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(app.stdout.readline().strip()) as page:
                assert b"Find the topics in your texts" in page.read()
        finally:
            app.terminate()
