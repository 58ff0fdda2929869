"""Result files with known contents. Their figures are invented."""

import itertools
import json
import math
import random

import matplotlib
from conftest import BUILD
from matplotlib.backends.backend_agg import FigureCanvasAgg

from barrier_tools.reports.answer import answer
from barrier_tools.plot import parse
from barrier_tools.plot.charts import plan_charts
from barrier_tools.plot.report import Report
from barrier_tools.plot.sheet import Paper

SCHEDULES = "all-to-all dissemination hierarchical linear mcs recursive-doubling tournament tree"
CATALOGUE = (
    [(name, "shm") for name in f"tuned counter sense-reversal combining-tree {SCHEDULES}".split()]
    + [(name, "shm") for name in ("ck-centralized", "ck-dissemination", "pthread")]
    + [(name, "mpi") for name in f"{SCHEDULES} mpi-ibarrier mpi-persistent mpi-barrier".split()]
)


def case(algorithm, median_ns, transport="shm", ranks=2, pattern="back-to-back", cpus=128, **more):
    oversubscribed = ranks > cpus
    is_baseline = algorithm.startswith(("mpi-", "ck-", "pthread"))
    wait = "library" if is_baseline else "yield" if oversubscribed else "spin"
    return {
        "name": f"{algorithm}/{transport}/ranks:{ranks}/compact/{wait}/{pattern}",
        "algorithm": algorithm.partition(":")[0],
        "parameters": {
            key: int(value) if value.isdigit() else value
            for key, _, value in (each.partition("=") for each in algorithm.split(":")[1:])
        },
        "transport": transport,
        "ranks": ranks,
        "placement": "compact",
        "cpus": [rank % cpus for rank in range(ranks)],
        "oversubscribed": oversubscribed,
        "wait": wait,
        "pattern": pattern,
        "status": "ok",
        "median_ns": median_ns,
        "ci_ns": [median_ns * 0.98, median_ns * 1.02],
        "handover_ns": None if oversubscribed else 30 + ranks / 2,
        "baseline": f"mpi-barrier/mpi/ranks:{ranks}/compact/library/{pattern}",
        "speedup": 700 / median_ns,
    } | more


def write(path, cases, label="", environment=None, host="node", **more):
    """A case's `rounds` become its samples."""
    path.parent.mkdir(parents=True, exist_ok=True)
    samples = [
        {"name": each["name"], "real_time": ns} for each in cases for ns in each.get("rounds", [])
    ]
    ours = {"format": 1, "complete": True, "label": label, "environment": environment or {}}
    ours |= {"warnings": [], "cases": cases} | more
    path.write_text(
        json.dumps({"context": {"host_name": host}, "benchmarks": samples, "barrier_bench": ours})
    )
    return path


def write_sweep(
    folder, rank_counts, launches=10, catalogue=CATALOGUE, cpus=128, slowness=1, **more
):
    noise = random.Random(folder.name)
    for launch in range(1, launches + 1):
        cases = []
        for ranks in rank_counts:
            times = {}
            for index, (name, transport) in enumerate(catalogue):
                growth = ranks / 2 if name in ("linear", "all-to-all") else math.log2(ranks)
                crowding = 300 if ranks > cpus else 1
                times[name, transport] = (
                    40 * slowness * 1.17**index * growth * crowding * noise.lognormvariate(0, 0.1)
                )
            cases += [
                case(
                    name,
                    time,
                    transport,
                    ranks,
                    cpus=cpus,
                    speedup=times["mpi-barrier", "mpi"] / time,
                )
                for (name, transport), time in times.items()
            ]
        write(folder / f"launch-{launch:03}.json", cases, **more)
    return folder


TWO_SOCKETS = {
    "cpu": "made up",
    "topology": "2 packages, 8 NUMA nodes, 32 L3s, 128 cores, 256 threads",
    "mpi_library": "MPICH",
    "mpi_version": "4.0.2",
}


POWERS = (2, 4, 8, 16, 32, 64, 128)
RINGS = [
    f"ring:laps={laps}:flags={flags}:poll=load"
    for laps in (1, 2, 3)
    for flags in ("push", "pull", "shared")
]


def write_two_sockets(folder, rank_counts=POWERS, patterns=("back-to-back",), rings=("ring",)):
    """Times step up where ranks leave an L3 and a package. `counter` wins inside an L3, `layered`
    beyond it, and after a late arrival `combining-tree` on two packages. `ring` is a plug-in."""
    noise = random.Random(folder.name)

    def ns(name, transport, ranks, pattern):
        steps = math.log2(ranks)
        trips = {"layered": 1.4 * steps, "recursive-doubling": 1.8 * steps, "tree": 4 * steps}
        trips |= {"counter": 0.6 * ranks, "sense-reversal": 3 + ranks / 2, "ring": 2 * ranks}
        trips |= {ring: 2 * ranks * 1.25**at for at, ring in enumerate(rings)}
        if pattern == "late" and ranks > 64:
            trips["combining-tree"] = steps
        over = 4 if transport == "mpi" else 1
        return core_to_core(ranks) * over * trips.get(name, (1.8 + len(name) / 25) * steps)

    def core_to_core(ranks):
        return 25 if ranks <= 4 else 110 if ranks <= 64 else 230

    for launch in range(6):
        drift, cases = noise.lognormvariate(0, 0.2), []
        for ranks, pattern in itertools.product(rank_counts, patterns):
            times = {
                barrier: ns(*barrier, ranks, pattern) * drift * noise.lognormvariate(0, 0.02)
                for barrier in [*CATALOGUE, ("layered", "shm"), *((ring, "shm") for ring in rings)]
            }
            for (name, transport), time in times.items():
                more = {"speedup": times["mpi-barrier", "mpi"] / time}
                more["handover_ns"] = core_to_core(ranks) * drift
                cases.append(case(name, time, transport, ranks, pattern, **more))
        write(folder / f"launch-{launch:03}.json", cases, environment=TWO_SOCKETS)
    return folder


def write_libraries(folder, times_ns, rank_counts=(2,)):
    """A folder for each name, with six launches of MPI_Barrier alone."""
    for name, ns in times_ns.items():
        for launch in range(6):
            drift = 1 + 0.01 * (launch - 2.5)
            cases = [
                case("mpi-barrier", ns * math.log2(ranks) * drift, "mpi", ranks, speedup=1)
                for ranks in rank_counts
            ]
            write(folder / name / f"{launch}.json", cases, environment=TWO_SOCKETS)
    return [folder / name for name in times_ns]


def report_of(*words):
    return Report(parse(list(map(str, words))), BUILD)


def sets_in(*paths):
    return report_of(*paths).sets


def answer_of(*words):
    return " ".join(answer(sets_in(*words)[0]))


class _Drawn(dict):
    def __getitem__(self, name):
        with matplotlib.rc_context(self.paper.settings()):
            return super().__getitem__(name).drawn_on(self.paper).figure


def charts(*words):
    """The figures that barrier-plot would draw, by name. Each is drawn when it is looked up."""
    options = parse(list(map(str, words)))
    drawn = _Drawn((chart.name, chart) for chart in plan_charts(Report(options, BUILD))[0])
    drawn.paper = Paper(options.title, options.size)
    return drawn


def caption(figure):
    return " ".join(" ".join(text.get_text() for text in figure.texts).split())


def names_on(axes):
    """Of its lines or rows, with their colours."""
    named = [text for text in axes.texts if text.get_gid()]
    return {text.get_text(): text.get_color() for text in named}


def curves(axes, style="-"):
    """Without the leaders to their names, and the thick stretches of winners."""
    lines = [
        at for at in axes.lines if at.get_gid() and at.get_clip_on() and at.get_linewidth() < 2
    ]
    return [line.get_xydata().tolist() for line in lines if line.get_linestyle() == style]


def assert_legible(figure):
    """No text is cut off or lies on another."""
    renderer = FigureCanvasAgg(figure).get_renderer()
    (axes,) = figure.axes
    texts = [*figure.texts, *axes.texts, *axes.get_xticklabels(), *axes.get_yticklabels()]
    figure.draw(renderer)
    texts += [label for scale in axes.child_axes for label in scale.get_xticklabels()]
    texts += [each.label for each in (axes.xaxis, axes.yaxis) if each.get_label_text()]
    boxes = [(at.get_text(), at.get_window_extent(renderer).padded(-1)) for at in texts]
    for text, box in boxes:
        assert figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max), text
    for (one, box), (other, other_box) in itertools.combinations(boxes, 2):
        assert not box.overlaps(other_box), (one, other)
