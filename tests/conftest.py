"""Runs the built programs as a user would. BARRIER_BENCH_BUILD names the build folder."""

import json
import os
import re
import shlex
import shutil
import subprocess
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = (ROOT / os.environ.get("BARRIER_BENCH_BUILD", "build")).resolve()
BENCH = BUILD / "barrier-bench"
RUN = BUILD / "barrier-run"
PRELOAD = BUILD / "bench/libbarrier_bench_preload.so"
FAULTY = BUILD / "tests/faulty.so"
QUICK = ["--rounds", "6", "--min-time", "100us"]
TIMEOUT_S = 150

# Traffic stays off the network, and Open MPI agrees to run as root and on too few cores. Nothing
# here may choose how a library does its work, or a user's failure would not be ours.
os.environ.update(
    UCX_TLS="self,sm",
    OMPI_MCA_btl="^ofi",  # For networks alone, and it sleeps for a second as it starts.
    OMPI_MCA_btl_tcp_if_include="lo",
    OMPI_ALLOW_RUN_AS_ROOT="1",
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM="1",
    PRTE_MCA_rmaps_default_mapping_policy=":oversubscribe",
    PRTE_MCA_if_include="lo",
    # Plug-ins that are built from their source stay out of the user's own cache.
    XDG_CACHE_HOME=str(BUILD / "tests/cache"),
)


def start(*command, env=None, cwd=None, stdin=subprocess.DEVNULL):
    return subprocess.Popen(
        [str(word) for word in command],
        env=os.environ | (env or {}),
        cwd=cwd,
        stdin=stdin,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    )


def finish(process):
    try:
        out, err = process.communicate(timeout=TIMEOUT_S)
    except subprocess.TimeoutExpired:
        process.terminate()
        try:
            process.wait(10)
        finally:
            process.kill()
        raise
    return subprocess.CompletedProcess(process.args, process.returncode, out, err)


def run(*command, **how):
    return finish(start(*command, **how))


def succeeds(done):
    assert done.returncode == 0, done.stdout + done.stderr
    return done


LAUNCHER = succeeds(run(BENCH, "--version")).stdout.split("launcher: ")[1].strip()
_LAUNCHER_VERSION = run(LAUNCHER, "--version").stdout
OPEN_MPI = "Open MPI" in _LAUNCHER_VERSION
MPICH_4_0 = not OPEN_MPI and " 4.0" in _LAUNCHER_VERSION
OPTIONS = {
    option["name"]: option["value"]
    for option in json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
}
SANITIZED = OPTIONS["b_sanitize"] not in ("none", ["none"], [])  # A list in newer Mesons.
CPUS = sorted(os.sched_getaffinity(0))

mpich_only = pytest.mark.skipif(OPEN_MPI, reason="uses a setting of MPICH's")
needs_relacy = pytest.mark.skipif(
    not (BUILD / "bench/checker/barrier-bench-ordering").exists(), reason="needs Relacy"
)
needs_two_cpus = pytest.mark.skipif(len(CPUS) < 2, reason="needs two CPUs")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Most tests of bench/ keep two CPUs busy. The others compile, draw or wait."""
    # None of test_endings, which would take a neighbour's file in /dev/shm for a leak.
    calm = re.compile(
        "test_explain|test_first_choice|test_refusals|test_sources.*(once|compiler)|slow_or_absent"
    )
    for item in items:
        if item.nodeid.startswith("tests/bench/") and not calm.search(item.nodeid):
            item.add_marker("spins")


def mpiexec(ranks, *command, env=None, cwd=None):
    return run(LAUNCHER, "-n", ranks, *command, env=env, cwd=cwd)


def wait_until(condition):
    deadline = time.monotonic() + TIMEOUT_S
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def status_field(process, name):
    return Path(f"/proc/{process}/status").read_text().partition(f"\n{name}:")[2].split()[0]


def ranks_writing_to(path):
    """In order, the ranks of this test's launch, which alone has `path` on its command line."""
    found = {}
    for process in Path("/proc").glob("[0-9]*"):
        try:
            words = (process / "cmdline").read_text(errors="replace").split("\0")
            if words[0] == str(BENCH) and str(path) in words:
                rank = re.search(rb"\0PMIX?_RANK=(\d+)", b"\0" + (process / "environ").read_bytes())
                found[int(process.name)] = int(rank[1]) if rank else -1
        except OSError:
            continue
    return sorted(found, key=found.get)


def build(source, folder, *flags, include=ROOT / "include"):
    """Compiles a user's file, which sees the library and the headers that get installed."""
    folders = [BUILD / "meson-uninstalled", *OPTIONS["pkg_config_path"]]
    search = {"PKG_CONFIG_PATH": ":".join(map(str, folders))}
    found = succeeds(run("pkg-config", "--cflags", "--libs", "barrier-bench", env=search)).stdout
    # Uninstalled, the package also names the folders of the private headers.
    outside = [
        word for word in shlex.split(found) if not word.startswith((f"-I{ROOT}/", f"-I{BUILD}/"))
    ]
    targets = json.loads((BUILD / "meson-info/intro-targets.json").read_text())
    compiler = targets[0]["target_sources"][0]["compiler"]
    output = folder / (source.stem + (".so" if "-shared" in flags else ""))
    ours = [f"-I{include}", f"-Wl,-rpath,{BUILD}/bench"]
    language = ["-x", "c", "-std=c99"] if source.suffix == ".c" else ["-std=c++20"]
    succeeds(run(*compiler, *language, source, "-x", "none", *flags, *ours, *outside, "-o", output))
    return output


def unshare(*namespaces):
    """Words that run the command after them as root of new namespaces."""
    return ["unshare", *namespaces, *(["--map-root-user"] if os.getuid() else [])]


def small_disk(folder, size):
    """Words that give the command after them a file system of that size on `folder`."""
    private = unshare("--mount")
    if not shutil.which("unshare") or run(*private, "mount", "-t", "tmpfs", "x", folder).returncode:
        pytest.skip("needs a mount namespace")
    script = f'mount -t tmpfs -o size={size} small "$0" && exec "$@"'
    return [*private, "sh", "-c", script, folder]


def build_fortran(source, folder, *flags):
    wrapper = Path(LAUNCHER).with_name(Path(LAUNCHER).name.replace("mpiexec", "mpif90"))
    # conda's wrappers look for their compiler on the path.
    path = {"PATH": f"{wrapper.parent}:{os.environ['PATH']}"}
    if not wrapper.exists() or run(wrapper, "--version", env=path).returncode:
        pytest.skip("needs a Fortran compiler")
    succeeds(run(wrapper, source, *flags, "-o", source.stem, env=path, cwd=folder))
    return folder / source.stem


def said(done):
    """All that it printed, as one line."""
    return " ".join((done.stdout + done.stderr).split())


def refusal(done):
    """The one error of a launch that was turned down."""
    errors = [line for line in done.stderr.splitlines() if ": error: " in line]
    assert (done.returncode, len(errors), done.stdout) == (2, 1, ""), done.stdout + done.stderr
    assert "abort" not in done.stderr.lower() and "Traceback" not in done.stderr
    return errors[0]


class Result:
    def __init__(self, path, done=None):
        self.path = path
        self.done = done
        self.document = json.loads(path.read_text())
        self.ours = self.document["barrier_bench"]
        self.cases = self.ours["cases"]
        self.warnings = {warning["code"]: warning for warning in self.ours["warnings"]}

    def case(self, prefix):
        (found,) = [case for case in self.cases if case["name"].startswith(prefix)]
        return found

    def rows(self, case):
        """Of its samples."""
        rows = [row for row in self.document["benchmarks"] if row["name"] == case["name"]]
        return [row for row in rows if not row.keys() & {"error_occurred", "skipped"}]


@pytest.fixture
def bench(tmp_path):
    def launch(ranks, *options, env=None, status=0, prefix=()):
        path = tmp_path / "run.json"
        done = run(*prefix, LAUNCHER, "-n", ranks, BENCH, *options, "-o", path, env=env)
        assert done.returncode == status, done.stdout + done.stderr
        return Result(path, done)

    return launch
