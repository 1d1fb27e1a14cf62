"""The private environment, built by the real installers from a wheel on disk."""

import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib import metadata
from pathlib import Path
from shlex import quote

import pytest
from uv import find_uv_bin

from claude_status.core.errors import UserError
from claude_status.system import libraries, paths

MAIN = """
import os, sys
sys.path.insert(0, os.path.dirname(os.path.dirname(__file__)))
from claude_status.system import libraries
from claude_status.core import errors
sys.executable = os.environ.get("TEST_PYTHON", sys.executable)
try:
    libraries.require("tiny")
except errors.UserError as error:
    sys.exit(str(error))
import tiny
print(tiny.VERSION, sys.argv[1:])
"""
# The real venv. It borrows pip from the wheel, as installing and compiling pip takes 5 s.
LENDS_PIP = """#!/bin/sh
[ "$*" = "-I -m venv $4" ] && {python} "$@" --without-pip || exit
for site in "$4"/lib/python*/site-packages; do echo {wheel} >"$site/pip.pth"; done
"""


class Clone:
    def __init__(self, folder):
        self.root, self.home, self.wheels = (folder / n for n in ("a clone", "a home", "wheels"))
        self.package = self.root / "python/claude_status"
        self.bin = folder / "bin"
        self.env = {"HOME": self.home, "PATH": self.bin}
        for made in (self.home, self.wheels, self.bin):
            made.mkdir()
        for layer in ("core", "system"):
            shutil.copytree(Path(paths.MAIN).with_name(layer), self.package / layer)
        (self.package / "__init__.py").touch()
        (self.package / "__main__.py").write_text(MAIN)

    def add_uv(self):
        """It builds an environment in a fraction of the time that venv and pip take."""
        (self.bin / "uv").symlink_to(find_uv_bin())
        config = self.home / ".config/uv/uv.toml"
        config.parent.mkdir(parents=True)
        config.write_text(f'no-index = true\nno-cache = true\nfind-links = ["{self.wheels}"]\n')

    def lend_pip(self):
        """A Python whose distribution has moved the wheel installs pip as usual."""
        for wheel in Path(sysconfig.get_path("stdlib")).glob("ensurepip/_bundled/pip-*.whl"):
            script = self.env["TEST_PYTHON"] = self.bin / "python"
            script.write_text(
                LENDS_PIP.format(python=quote(sys.executable), wheel=quote(str(wheel)))
            )
            script.chmod(0o755)

    def depend_on(self, version):
        text = f'[project]\ndependencies = [\n    "tiny>={version}",\n]\n'
        (self.root / "pyproject.toml").write_text(text)

    def publish(self, version):
        with zipfile.ZipFile(self.wheels / f"tiny-{version}-py3-none-any.whl", "w") as wheel:
            info = f"tiny-{version}.dist-info"
            wheel.writestr("tiny.py", f"VERSION = {version}")
            wheel.writestr(
                f"{info}/METADATA", f"Metadata-Version: 2.1\nName: tiny\nVersion: {version}"
            )
            wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true")
            wheel.writestr(f"{info}/RECORD", "")

    def start(self):
        env = self.env | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": self.wheels}
        command = [sys.executable, "-IS", self.package / "__main__.py", "two words"]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=env, stdout=pipe, stderr=pipe, text=True)

    def run(self):
        return self.start().communicate(timeout=300)


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def test_the_requirements_are_those_of_pyproject():
    import tomlkit

    project = tomlkit.parse(Path(paths.ROOT, "pyproject.toml").read_text())
    lists = {**project["project"], **project["project"]["optional-dependencies"]}
    for group in libraries.GROUPS:
        assert libraries.requirements(group) == lists[group]


def test_each_library_that_we_import_is_pinned_to_a_range_that_holds_the_tested_version():
    from packaging.requirements import Requirement

    listed = [line for group in libraries.GROUPS for line in libraries.requirements(group)]
    pins = {pin.name: pin for pin in map(Requirement, listed)}
    source = "".join(file.read_text() for file in Path(paths.ROOT, "python").rglob("*.py"))
    imported = set(re.findall(r"(?m)^\s*(?:from|import) (\w+)", source))
    imported |= {f"{name.replace('_', '-')}-py" for name in imported}  # as in markdown-it-py
    installed = {each.metadata["Name"].lower() for each in metadata.distributions()}
    assert imported & installed == set(pins)
    for name, pin in pins.items():
        assert {each.operator for each in pin.specifier} == {">=", "<"}
        assert metadata.version(name) in pin.specifier


def test_it_is_built_once_and_again_only_for_a_reason(clone):
    clone.add_uv()
    clone.depend_on(1)
    clone.publish(1)
    both = [process.communicate(timeout=300) for process in (clone.start(), clone.start())]
    assert [output for output, _ in both] == ["1 ['two words']\n"] * 2
    assert sum("installing the libraries" in progress for _, progress in both) == 1
    assert "uv = " in next(clone.home.rglob("pyvenv.cfg")).read_text()
    assert clone.run() == ("1 ['two words']\n", "")

    clone.depend_on(2)
    clone.publish(2)
    assert clone.run()[0] == "2 ['two words']\n"

    for file in [*clone.home.rglob("ready"), *clone.home.rglob("tiny.py")]:
        file.unlink()  # as an interrupted build leaves it
    assert clone.run()[0] == "2 ['two words']\n"

    for file in clone.home.rglob("tiny.py"):
        file.unlink()
    assert "damaged" in clone.run()[1]
    assert clone.run()[0] == "2 ['two words']\n"


def test_a_damaged_environment_is_named_and_no_longer_counts_as_ready(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    folder = Path(libraries.environment())
    (folder / "bin").mkdir(parents=True)
    for part in ("bin/python", "ready"):
        (folder / part).touch()
    with pytest.raises(UserError, match=f"{re.escape(str(folder))} are damaged: run this again"):
        libraries.require("no_such_library")
    assert not (folder / "ready").exists()


def test_without_uv_it_is_built_by_venv_and_pip(clone):
    clone.lend_pip()
    clone.depend_on(1)
    clone.publish(1)
    progress = "claude-status: installing the libraries, once\n"
    assert clone.run() == ("1 ['two words']\n", progress)
    assert not list(clone.home.rglob("install.log"))


def test_libraries_on_pythonpath_count_but_source_code_there_does_not(clone):
    clone.depend_on("1,<2")
    clone.publish(1)
    source, installed = clone.home / "source", clone.home / "installed"
    source.mkdir()
    (source / "tiny.py").write_text("VERSION = 'a project of the user'")
    shutil.unpack_archive(next(clone.wheels.iterdir()), installed, "zip")
    clone.env["PYTHONPATH"] = f"{source}:{installed}"
    assert clone.run() == ("1 ['two words']\n", "")


@pytest.mark.parametrize(
    ("fails", "cause"), [("install", "the download failed"), ("venv", "it takes uv")]
)
def test_a_failed_build_says_what_to_do(tmp_path, monkeypatch, capfd, fails, cause):
    python = tmp_path / "python"  # plays both `python -I -m venv FOLDER` and that folder's pip
    python.write_text(
        f"""#!/bin/sh
PATH=/usr/bin:/bin
[ "$3" != venv ] || {{ mkdir -p "$4/bin"; cp "$0" "$4/bin"; }}
echo progress; [ "$3" != {fails} ] && [ "$4" != {fails} ]
"""
    )
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    advice = f"{cause}.*run this again. Badges work without them.$"
    with pytest.raises(UserError, match=advice) as failure:
        libraries.require("no_such_library")
    assert capfd.readouterr() == ("", "claude-status: installing the libraries, once\n")
    [kept] = re.findall(r"output is in (.*)\)", str(failure.value))
    assert "progress" in Path(kept).read_text()
    assert not Path(libraries.environment()).exists()
