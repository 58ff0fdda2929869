"""Prints a comparison for the terminal, and makes its table for export."""

from collections import Counter, defaultdict

from barrier_tools.cli import counted, note, number, percent, print_table, print_wrapped
from barrier_tools.files import environment
from barrier_tools.files.identity import Difference, in_words
from barrier_tools.files.results import Scene
from barrier_tools.reports.gain import gain_answer
from barrier_tools.reports.table import (
    CASE_COLUMNS,
    ORIGIN_COLUMNS,
    Cell,
    Column,
    Table,
    case_cells,
)
from barrier_tools.statistics.pooling import differences_between
from barrier_tools.statistics.study import Judgement, Study, timings
from barrier_tools.statistics.summary import ResultSet, Summary


def _differences(old: ResultSet, new: ResultSet) -> list[Difference]:
    """Lists how two sides differ: first in what they ran, then in the rest of their
    environments."""
    first, other = old.launches[0], new.launches[0]
    found = (
        differences_between(old.launches, new.launches) if first.identity and other.identity else []
    )
    before, after = (environment.describe(each.launches) for each in (old, new))
    # An older release did not record every field.
    known = first.environment.keys() ^ other.environment.keys() | {each.name for each in found}
    return found + [
        Difference(key, before.get(key, "unset"), after.get(key, "unset"))
        for key in before | after
        if before.get(key) != after.get(key) and key not in known
    ]


def _print_differences(study: Study, side: ResultSet) -> None:
    launches = [each.launches[0] for each in (study.first, side)]
    if any(each.crash for each in launches):
        return
    found = _differences(study.first, side)
    whose = f" of {study.first.label} and {side.label}" if len(study.later) > 1 else ""
    same = "do not differ"
    if not all(each.identity for each in launches):
        same += ", as far as known: launches before 0.3.0 do not name their libraries"
    print()
    print_wrapped(f"The environments{whose} {'differ in:' if found else same + '.'}")
    for line in in_words(found):
        print_wrapped(line, "  ")


def _figures(judgement: Judgement) -> list[str]:
    """The cells of a case's row: its old and new time, the change, and the change's interval."""
    if judgement.match is None:
        return [*map(number, judgement.medians), "-", "-"]
    change = judgement.match.change
    bounds = " .. ".join(map(percent, change.interval or ())) or "-"
    return [number(change.old), number(change.new), percent(change.ratio), bounds]


def _print_changes(study: Study) -> None:
    """Prints a table for each scene, of the cases that both sides have."""
    scenes: dict[Scene, list[Judgement]] = defaultdict(list)
    for each in study.judgements:
        if each.match or each.new_fault:
            scenes[each.case.scene].append(each)
    several = len(study.later) > 1
    for scene, judgements in scenes.items():
        place = {
            series: index for index, series in enumerate(study.later[0].by_scene.get(scene, {}))
        }
        judgements.sort(key=lambda each: place.get(each.case.series, len(place)))
        headings = [f"old {study.unit}", f"new {study.unit}", "change", "95% interval", "verdict"]
        rows = [["case", "side", *headings] if several else ["case", *headings]]
        for each in judgements:
            names = [each.case.series.label]
            if several:
                names.append(each.side.label)
            rows.append([*names, *_figures(each), each.verdict])
        latencies = [side.core_to_core_ns(scene) for side in study.sides]
        title = str(scene)
        if any(latencies):
            first, *later = map(number, latencies)
            title += f"; core-to-core {first} -> {', '.join(later)} ns"
        if any(one.oversubscribed for each in judgements for one in (each.old, each.new) if one):
            title += "; OVERSUBSCRIBED"
        print()
        print_wrapped(title)
        print_table(rows)


def _print_left_out(study: Study) -> None:
    """Lists the cases that could not be compared, each with the reason."""
    compared = {
        id(summary)
        for each in study.judgements
        if each.match or each.new_fault
        for summary in (each.old, each.new)
    }
    for side, which in zip(study.sides, _names(study)):
        left_out = [summary for summary in side.by_name.values() if id(summary) not in compared]
        if left_out:
            print()
            print_wrapped(f"Not compared, of {which}:")
        for summary in left_out:
            case = summary.fault or summary.case
            why = (
                "no time on the other side" if summary.values() else f"{case.status} {case.reason}"
            )
            print_wrapped(f"{case.name}: {why}", "  ")


def _names(study: Study) -> list[str]:
    """Returns what a sentence calls each side."""
    return ["the old", "the new"] if len(study.later) == 1 else [side.label for side in study.sides]


def _core_to_core_range(summary: Summary | None) -> str:
    values = [each.core_to_core_ns for each in timings(summary)]
    return " to ".join(dict.fromkeys(map(number, (min(values), max(values)))))


def _method(judgements: list[Judgement]) -> str:
    """Says how the launches were compared, and what would make the comparison surer."""
    matches = [(each, each.match) for each in judgements if each.match]
    if not matches:
        return "No case has a time on both sides."
    if all(found.obstacle == "one launch" for _, found in matches):
        return (
            "One launch on a side shows little: the next launch of the same program can differ "
            "severalfold, so nothing can be told of times. Use barrier-sweep --set."
        )
    # The case that lost most launches speaks for all.
    shown, found = min(matches, key=lambda pair: (not pair[1].machine_moved, pair[1].launches))
    if found.paired:
        pairs = counted(found.launches[0], "pair")
        if found.machine_moved:
            pairs += " of similar core-to-core latency, since the machine moved between launches"
        return f"The launches were interleaved, and are compared in {pairs}."
    if not found.machine_moved:
        return "The launches were not interleaved; barrier-sweep --set gives a surer verdict."
    outcome = (
        "Too few launches have a similar core-to-core latency, so there is no telling"
        if found.obstacle
        else f"Only launches of similar core-to-core latency are compared, "
        f"{found.launches[0]} old and {found.launches[1]} new, "
        "and the intervals allow for what drift remains"
    )
    return (
        f"The machine itself moved: at {shown.case.scene.size} its core-to-core latency was "
        f"{_core_to_core_range(shown.old)} ns, and then {_core_to_core_range(shown.new)} ns. "
        f"{outcome}. barrier-sweep --set interleaves the launches, which is surer."
    )


def print_study(study: Study) -> None:
    for side in study.sides:
        which = "Old" if side is study.first else "New"
        count = counted(
            sum(not launch.only_faults for launch in side.launches), "launch", "launches"
        )
        failed = f", and {len(side.failed_tries)} that failed" if side.failed_tries else ""
        print_wrapped(f"{which}: {side.label}, {count}{failed}")
        for line in side.left_out():
            print_wrapped(line, "  ")
    for side in study.later:
        _print_differences(study, side)
    _print_changes(study)
    if study.is_of_program:
        return
    _print_left_out(study)
    for side, which in zip(study.sides, _names(study)):
        for warning in side.warnings():
            note(f"warning: on {which} side, {warning}")
        for finding in side.findings():
            print_wrapped(f"FOUND: on {which} side, {finding}.")

    for side in study.later:
        judgements = study.judgements_of(side)
        whose = f"{side.label}: " if len(study.later) > 1 else ""
        verdicts = Counter(each.verdict for each in judgements if each.match or each.new_fault)
        kinds = ["faster", "slower", "same", "cannot tell"]
        kinds += [kind for kind in verdicts if kind not in kinds]
        print()
        print_wrapped(whose + _method(judgements))
        print_wrapped(whose + ", ".join(f"{verdicts[kind]} {kind}" for kind in kinds) + ".")


def print_ending(study: Study) -> None:
    """Prints the last lines: a program's gain, or how many cases could not be judged."""
    if study.is_of_program:
        print()
        for line in gain_answer(study):
            print_wrapped(line)
        return
    obstacles = study.obstacles()
    reasons = ", ".join(f"{reason}: {count}" for reason, count in obstacles.items())
    whole = counted(len(study.judgements), "case")
    print(
        f"{obstacles.total()} of {whole} could not be judged{f' ({reasons})' if reasons else ''}."
    )


def study_table(study: Study) -> Table:
    rows: list[list[Cell]] = []
    for each in study.judgements:
        summaries = [one for one in (each.old, each.new) if one]
        figures: list[Cell] = [*each.medians, None, None]
        if each.match:
            change = each.match.change
            low, high = (100 * (bound - 1) for bound in change.interval or (1, 1))
            bounds = change.interval and (low, high)
            figures = [change.old, change.new, 100 * (change.ratio - 1), bounds]
        case = each.case
        remarks = [each.obstacle, *(code for one in summaries for code in one.troubles)]
        rows.append(
            [
                study.first.label,
                each.side.label,
                *case_cells(case.name, case.series, case.scene),
                *figures,
            ]
            + [each.verdict, ", ".join(filter(None, dict.fromkeys(remarks)))]
            + [*environment.origin(each.side.launches), *environment.origin(study.first.launches)]
        )
    columns = [
        Column("old", "old", is_setting=True),
        Column("new", "new", is_setting=True),
        *CASE_COLUMNS,
        *(Column(f"{age}_{study.unit}", f"{age} {study.unit}") for age in ("old", "new")),
        Column("change_percent", "change", "{:+.1f}%".format),
        Column("ci_percent", "95% interval", "{:+.1f}%".format, is_interval=True),
        Column("verdict", "verdict"),
        Column("remark", "remark"),
        *ORIGIN_COLUMNS,
        *(each._replace(key=f"old_{each.key}") for each in ORIGIN_COLUMNS),
    ]
    return Table(columns, rows)
