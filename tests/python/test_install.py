"""The wheel, and an install from source."""

import http.server
import os
import re
import shutil
import ssl
import subprocess
import threading
import zipfile

import pytest

from tests.conftest import ROOT
from tests.python.conftest import Installation

TRACE, SLICES = "tpu-v6e-jax.xplane.pb", 26723
SERVE = """if True:
    import sys, tracezoom
    with tracezoom.open(sys.argv[1]) as run:
        print(run.info().slices, b"<title>tracezoom" in run.server.send("GET", "/").read())"""


def check_installation(run, trace):
    run("tracezoom", "index", trace)
    assert run("python3", "-c", SERVE, trace).stdout == f"{SLICES} True\n"
    assert "--service_addr" in run("capture_tpu_profile", "--help").stdout
    assert "absent" in run("python3", "-m", "tracezoom", "info", "absent", status=1).stderr


def test_the_wheel_is_small_and_for_every_python(wheel, installed, real_trace):
    assert re.search(r"-py3-none-manylinux_2_28_\w+\.whl$", wheel.name)
    assert wheel.stat().st_size < 40e6
    assert any("licenses/libgrpc/" in name for name in zipfile.ZipFile(wheel).namelist())
    check_installation(installed.run, real_trace(TRACE))


class Debian11:
    """A root that has only Python and pip, with the wheel installed."""

    def __init__(self, folder, wheel):
        self.folder = folder
        subprocess.run(["cp", "-a", os.environ["DEBIAN_11"], folder], check=True)
        shutil.copy(wheel, folder)
        self.run("python3", "-m", "pip", "install", "--no-index", wheel.name)

    def run(self, *words, status=0, **variables):
        # No /proc is mounted, so the loader must be told where the program lies.
        variables["LD_ORIGIN_PATH"] = "/usr/local/lib/python3.9/dist-packages/tracezoom/bin"
        variables["PATH"] = "/usr/local/bin:/usr/bin"
        words = [shutil.which("chroot"), self.folder, *words]
        done = subprocess.run(words, env=variables, capture_output=True, text=True)
        assert done.returncode == status, done.stderr
        return done


@pytest.fixture(scope="module")
def debian(wheel, tmp_path_factory):
    if not os.environ.get("DEBIAN_11"):
        pytest.skip("there is no Debian 11 root")
    return Debian11(tmp_path_factory.mktemp("debian") / "root", wheel)


def test_the_wheel_needs_nothing_of_debian_11(debian, real_trace):
    shutil.copy(real_trace(TRACE), debian.folder)
    check_installation(debian.run, TRACE)


class RefusingBucket(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(403)

    do_HEAD = do_GET


def test_the_wheel_trusts_the_systems_certificates(debian, tmp_path):
    def make_certificate(name):
        command = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=t -addext"
        files = ["subjectAltName=IP:127.0.0.1", "-out", name, "-keyout", f"{name}.key"]
        subprocess.run(command.split() + files, check=True, capture_output=True)
        return name

    own, other = make_certificate(tmp_path / "own"), make_certificate(tmp_path / "other")
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(own, f"{own}.key")
    with http.server.HTTPServer(("127.0.0.1", 0), RefusingBucket) as bucket:
        bucket.socket = context.wrap_socket(bucket.socket, server_side=True)
        threading.Thread(target=bucket.serve_forever, daemon=True).start()
        endpoint = {"STORAGE_EMULATOR_HOST": f"https://127.0.0.1:{bucket.server_port}"}
        for trusted, cause in (own, "403"), (other, "certificate"):
            shutil.copy(trusted, debian.folder / "etc/ssl/certs/ca-certificates.crt")
            assert cause in debian.run("tracezoom", "runs", "gs://b/l", status=1, **endpoint).stderr
        bucket.shutdown()


def test_a_git_url_installs(real_trace, tmp_path):
    installation = Installation(tmp_path / "venv", f"git+file://{ROOT}")
    check_installation(installation.run, real_trace(TRACE))


def test_a_build_that_lacks_a_library_names_the_command_for_all(installed, tmp_path):
    settings = [
        "-C",
        f"build-dir={tmp_path}",
        "-C",
        "cmake.define.CMAKE_DISABLE_FIND_PACKAGE_absl=1",
    ]
    pip = ["python", "-m", "pip", "wheel", "--no-index", "--no-build-isolation", *settings, ROOT]
    output = installed.run(*pip, status=1).stderr
    assert "sudo apt-get install" in output and "./run wheel" in output
    script = "source scripts/packages.sh; echo ${BUILD_PACKAGES[*]}"
    needed = set(subprocess.check_output(["bash", "-c", script], cwd=ROOT, text=True).split())
    optional = {"cmake", "ninja-build", "ccache", "mold"}  # pip fetches the first two.
    for_tests = {"libgtest-dev", "libgmock-dev", "libbenchmark-dev"}
    assert needed - set(output.split()) <= optional | for_tests
