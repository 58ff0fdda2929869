"""Profiles: a row for each call site, and a panel for each profile."""

import math
from collections import Counter

import numpy
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from barrier_tools.cli import number
from barrier_tools.files.profiles import PARTS, Profile, Site
from barrier_tools.plot import style
from barrier_tools.plot.sheet import Sheet

MOST_SITES = 20
MOST_CELLS = 256
_LOOKS = {
    "imbalance_ns": {"color": "#E69F00", "hatch": "////", "edgecolor": "white", "linewidth": 0},
    "barrier_ns": {"color": "#0072B2"},
    "unsplit_ns": {"color": "#bbbbbb"},
}

Rows = dict[int, Site]


def _panels(sheet: Sheet, profiles: list[Profile], has_bars: bool) -> list[tuple[Axes, Rows]]:
    """Returns each profile's panel with its sites by row. The costliest sites come first, and have
    the same row in each panel."""
    cost: Counter[str] = Counter()
    for profile in profiles:
        cost.update({site.where: int(sum(site.times.values())) for site in profile.sites})
    profiles = profiles[: sheet.fitting(len(profiles), "profiles")]
    columns = sheet.columns_for(len(profiles))
    bands = math.ceil(len(profiles) / columns)
    most = int(min(MOST_SITES, max((sheet.room()[1] / bands - 8) / 2, 1)))
    row_of = {where: row for row, (where, _) in enumerate(cost.most_common(most))}
    if len(cost) > most:
        sheet.note(f"Shows the costliest {most} of {len(cost)} sites; --export has all.")
    labels = [style.wrapped(where, 44) for where in row_of]
    pitch = 0.3 + 0.11 * max(label.count("\n") for label in labels)
    label_width = 0.07 * max(len(line) for label in labels for line in label.split("\n"))
    width = label_width + (5.6 if columns == 1 else 3.6 * columns) + 0.4
    figure = sheet.free(width, 0.3 + bands * (1.1 + pitch * len(labels)), legend=has_bars)
    grid = list(figure.subplots(bands, columns, sharex=has_bars, sharey=True, squeeze=False).flat)
    for axes in grid[len(profiles) :]:
        axes.set_visible(False)
    grid[0].set_yticks(range(len(labels)), labels)
    grid[0].set_ylim(len(labels) - 0.5, -0.5)
    return [
        (axes, {row_of[site.where]: site for site in profile.sites if site.where in row_of})
        for axes, profile in zip(grid, profiles)
    ]


def sites(sheet: Sheet, profiles: list[Profile]) -> None:
    """Draws the time at each call site as a bar, divided by what the time went on."""
    panels = _panels(sheet, profiles, has_bars=True)
    keys = {}
    longest_ms = max(sum(site.times.values()) for each in profiles for site in each.sites) / 1e6
    for (axes, rows), profile in zip(panels, profiles):
        ends = numpy.zeros(len(rows))
        for part, meaning in PARTS.items():
            lengths = numpy.array([site.times[part] / 1e6 for site in rows.values()])
            if lengths.any():
                keys[meaning] = axes.barh(list(rows), lengths, 0.65, ends, **_LOOKS[part])
            ends = ends + lengths
        for (row, site), end in zip(rows.items(), ends):
            axes.text(
                end,
                row,
                f"\xa0{number(end)}; {site.calls:,} {'call' if site.calls == 1 else 'calls'}",
                va="center",
            )
        run = (
            f"{number(100 * profile.share(*PARTS))}% of a run of {number(profile.wall_ns / 1e6)} ms"
        )
        axes.set_title(f"{style.wrapped(profile.title, 42)}\n{run}")
        axes.set(
            xlabel="time of a rank (ms)", xlim=(0, (2.4 if sheet.size else 1.7) * longest_ms or 1)
        )
        axes.tick_params(labelbottom=True)
        axes.grid(True, axis="x")
    sheet.legend(keys)


def last_arrivals(sheet: Sheet, profiles: list[Profile]) -> None:
    """Draws how often each rank was the last to arrive at each call site."""
    panels = _panels(sheet, profiles, has_bars=False)
    for (axes, rows), profile in zip(panels, profiles):
        # With very many ranks, neighbours share a cell, so that one late rank is still seen.
        per_cell = math.ceil(profile.ranks / MOST_CELLS)
        shares = numpy.zeros((len(axes.get_yticks()), math.ceil(profile.ranks / per_cell)))
        for row, site in rows.items():
            for rank, count in site.last_arrivals.items():
                shares[row, rank // per_cell] += 100 * count / max(site.calls, 1)
        if profile.ranks <= 12:
            for row, rank in zip(*shares.nonzero()):
                colour = "white" if shares[row, rank] > 50 else "black"
                text = f"{shares[row, rank]:.0f}" if shares[row, rank] >= 1 else "<1"
                axes.text(rank, row, text, ha="center", va="center", color=colour)
        else:
            for row, site in rows.items():
                if site.last_arrivals:
                    rank = max(site.last_arrivals, key=site.last_arrivals.__getitem__)
                    side = "left" if rank < profile.ranks / 2 else "right"
                    axes.text(rank, row, f"\xa0\xa0{rank}\xa0\xa0", ha=side, va="center")
        extent = (-0.5, shares.shape[1] * per_cell - 0.5, len(shares) - 0.5, -0.5)
        image = axes.imshow(
            shares,
            "Oranges",
            aspect="auto",
            interpolation="nearest",
            extent=extent,
            vmin=0,
            vmax=100,
        )
        axes.xaxis.set_major_locator(
            MaxNLocator(8, integer=True, steps=[1, 2, 4, 8], min_n_ticks=1)
        )
        axes.set(title=style.wrapped(profile.title, 42), xlabel="rank in MPI_COMM_WORLD")
    sheet.figure.colorbar(
        image,
        ax=[axes for axes, _ in panels],
        label="% of calls",
        aspect=7 * sheet.figure.get_figheight(),
    )
