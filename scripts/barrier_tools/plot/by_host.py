"""The figure that compares hosts: a row for each host, and a marker for each launch."""

import statistics

from barrier_tools.files.results import OVER
from barrier_tools.plot import style
from barrier_tools.plot.sheet import Sheet
from barrier_tools.statistics.hosts import Hosts

MOST_HOSTS = 60
_LOOKS = {"shm": ("o", style.BLUE), "mpi": ("s", "#D55E00"), "rma": ("D", "#009E73")}


def by_host(sheet: Sheet, hosts: Hosts) -> None:
    """Draws how much slower or faster than the others each host's launches were."""
    worst: dict[str, float] = {}
    for launches in hosts.slowness.values():
        for host, ratios in launches.items():
            worst[host] = max(worst.get(host, 0), statistics.median(ratios))
    sheet.note("Each marker is the geometric mean of a launch's cases.")
    most = int(min(MOST_HOSTS, max(sheet.room()[1] / 1.2 - 7, 2)))
    shown = sorted(worst, key=worst.__getitem__, reverse=True)[:most]
    if len(shown) < len(worst):
        sheet.note(f"Shows the slowest {most} of {len(worst)} hosts; plot others' folders apart.")
    axes = sheet.free(7, 1.5 + 0.22 * len(shown), legend=True).subplots()
    axes.axvline(1, **style.REFERENCE_LINE)
    for index, (transport, launches) in enumerate(sorted(hosts.slowness.items())):
        points = [
            (ratio, row + 0.3 - 0.6 * (index + 0.5) / len(hosts.slowness))
            for row, host in enumerate(shown)
            for ratio in launches.get(host, [])
        ]
        marker, colour = _LOOKS.get(transport, ("^", style.GREY))
        look = style.filled(transport, colour) | {"label": OVER.get(transport, transport)}
        axes.plot(*zip(*points), linestyle="", marker=marker, markersize=4.5, alpha=0.7, **look)
    names = [
        style.wrapped(host, 40) + (" (stands out)" if host in hosts.standing_out else "")
        for host in shown
    ]
    axes.set_yticks(range(len(shown)), names)
    axes.set(xscale="log", ylim=(len(shown) - 0.4, -0.6))
    axes.set_xlim(min(axes.dataLim.x0 / 1.1, 0.68), max(axes.dataLim.x1 * 1.1, 2.1))
    axes.set_xlabel("time over the median host's (x)")
    style.log_ticks(axes.xaxis)
    axes.grid(True)
    sheet.legend({line.get_label(): line for line in axes.lines[1:]})
