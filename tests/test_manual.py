"""The manual's commands, links and help.

Blocks marked `sh` or `console` are run, page by page. Those marked `bash` install, or need Slurm.
"""

import re
import shlex
import shutil

import pytest
from conftest import BENCH, BUILD, CPUS, ROOT, SANITIZED, needs_two_cpus, run, succeeds

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
COMMANDS = "tune verify explain map matrix library".split()


def commands_in(page):
    for kind, block in re.findall(r"^```(sh|console)\n(.*?)^```", page.read_text(), re.M | re.S):
        for line in block.replace("\\\n", " ").splitlines():
            if kind == "sh" or line.startswith("$ "):
                yield re.sub(r"^\$ | +# .*", "", line)


def made_small(command):
    """Two ranks, few launches and short samples."""
    command = re.sub(r"--launches \d+ ", "", re.sub(r"-n \d+", "-n 2", command))
    command = command.replace("barrier-sweep ", "barrier-sweep --launches 2 --launch-timeout 100 ")
    short = " --rounds 2 --min-time 50us"
    if re.search(r"mpiexec .*barrier-bench(?! (tune|verify|map))|barrier-sweep .* -- ", command):
        return re.sub(r" --(rounds|min-time) \S+", "", command) + short
    return (
        command
        + " --episodes 20" * (" verify" in command)
        + " --budget 50ms" * (" map -o" in command)
    )


@needs_two_cpus
@pytest.mark.skipif(SANITIZED, reason="the manual's programs are built without sanitizers")
@pytest.mark.parametrize(
    "page",
    [each for each in PAGES if any(commands_in(each)) and each.stem != "results"],
    ids=lambda page: page.stem,
)
@pytest.mark.slow
def test_the_manuals_commands_work(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    (tmp_path / "build").symlink_to(BUILD)
    for name in ("old", "new", "mpich", "openmpi"):
        (tmp_path / name).symlink_to(BUILD)
    for command in commands_in(page):
        small = made_small(command).replace("examples/stencil", "examples/stencil 2000")
        script = f". {shlex.quote(str(BUILD / 'env.sh'))}; {small}"
        done = run("taskset", "-c", f"{CPUS[0]},{CPUS[1]}", "sh", "-ec", script, cwd=tmp_path)
        # The gate may find a difference in so few, short launches.
        statuses = (0, 1) if "--fail-above" in command else (0,)
        assert done.returncode in statuses and "Traceback" not in done.stderr, (
            command,
            done.stderr,
        )
        assert "preload: warning" not in done.stderr


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def test_each_link_leads_somewhere():
    broken = []
    for page in [
        *PAGES,
        ROOT / "CHANGELOG.md",
        ROOT / "CONTRIBUTING.md",
        ROOT / "results/reference/README.md",
    ]:
        for file, anchor in re.findall(r"\]\(([\w./-]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append((page.name, file, anchor))
    assert broken == []


def test_the_reference_has_each_option_and_warning():
    manual = "".join(page.read_text() for page in PAGES)
    helps = [
        run(BUILD / f"barrier-{name}", "--help-all").stdout
        for name in "bench run sweep plot compare".split()
    ]
    options = set(re.findall(r"(?<= )--[a-z][a-z-]+", "".join(helps)))
    sources = "".join(
        path.read_text() for path in ROOT.glob("bench/benchmark/analysis/*_warnings.cpp")
    )
    codes = set(re.findall(r'(?:\{|plan, )"([a-z]+(?:-[a-z]+)*)",', sources))
    assert len(options) > 40 and len(codes) > 14
    assert [word for word in sorted(options | codes) if word not in manual] == []


@pytest.mark.parametrize(
    "words", ["bench", *(f"bench {each}" for each in COMMANDS), "run", "sweep", "plot", "compare"]
)
def test_help_fits_one_screen_and_has_examples(words):
    name, *command = words.split()
    text = succeeds(
        run(BUILD / f"barrier-{name}", *command, "--help", env={"COLUMNS": "80"})
    ).stdout
    lines = text.splitlines()
    assert len(lines) <= 24 and max(map(len, lines)) <= 80
    assert " ".join([f"barrier-{name}", *command]) in text.partition("Examples:")[2]


def test_the_help_names_each_command():
    assert re.findall(r"^  ([a-z]+)  ", run(BENCH, "--help").stdout, re.M) == COMMANDS
