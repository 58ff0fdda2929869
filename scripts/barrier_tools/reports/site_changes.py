"""Compares two profiles, call site by call site."""

from collections import Counter

from barrier_tools.cli import number, percent, print_table, print_wrapped
from barrier_tools.files.profiles import Profile, Site
from barrier_tools.reports.table import Cell, Column, Table

MOST_PRINTED = 20
_FIGURES = {
    "calls": "calls",
    "p50_ns": "median own ns",
    "barrier_ns": "own time ns",
    "imbalance_ns": "imbalance ns",
}


def _figures(site: Site | None) -> dict[str, float | None]:
    if site is None:
        return dict.fromkeys(_FIGURES)
    return {"calls": site.calls, "p50_ns": site.p50_ns, **site.times}


def _sites(old: Profile, new: Profile) -> dict[str, list[dict[str, float | None]]]:
    """Returns each site's old and new figures, with the costliest site first."""
    cost: Counter[str] = Counter()
    for site in old.sites + new.sites:
        cost[site.where] += int(sum(site.times.values()))
    by_name = [{site.where: site for site in each.sites} for each in (old, new)]
    return {
        where: [_figures(each.get(where)) for each in by_name] for where, _ in cost.most_common()
    }


def table(old: Profile, new: Profile) -> Table:
    """The table of two profiles side by side, with a row for each call site."""
    columns = [Column(age, age, is_setting=True) for age in ("old", "new")]
    columns.append(Column("where", "site"))
    columns += [
        Column(f"{age}_{key}", f"{age} {heading}")
        for key, heading in _FIGURES.items()
        for age in ("old", "new")
    ]
    rows: list[list[Cell]] = [
        [old.title, new.title, where, *(side[key] for key in _FIGURES for side in sides)]
        for where, sides in _sites(old, new).items()
    ]
    return Table(columns, rows)


def print_changes(old: Profile, new: Profile) -> None:
    def cell(key: str, value: float | None) -> str:
        if value is None or key == "p50_ns":
            return number(value)
        return f"{value:,}" if key == "calls" else number(value / 1e6)

    print_wrapped(f"Old: {old.title}. {old.answer()}")
    print_wrapped(f"New: {new.title}. {new.answer()}")
    sites = _sites(old, new)
    rows = [["site", "calls", "median own ns", "own time ms", "imbalance ms"]]
    for where, sides in list(sites.items())[:MOST_PRINTED]:
        cells = [[cell(key, side[key]) for side in sides] for key in _FIGURES]
        rows.append([where, *(" -> ".join(dict.fromkeys(each)) for each in cells)])
    print()
    print_table(rows)
    if len(sites) > MOST_PRINTED:
        print(f"  These are the costliest of {len(sites)} sites; --export has all.")
    print()
    if old.ranks != new.ranks:
        print_wrapped(f"The runs had {old.ranks} and {new.ranks} ranks.")
    is_whole = old.complete and new.complete and old.wall_ns
    change = f"The run's time changed by {percent(new.wall_ns / old.wall_ns)}. " if is_whole else ""
    print_wrapped(
        f"{change}One run of each proves no gain: barrier-sweep --program gives an interval."
    )
