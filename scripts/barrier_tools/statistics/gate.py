"""barrier-compare's gate. It passes only if all that was to be measured is there and was judged."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from barrier_tools.cli import counted, listed, percent
from barrier_tools.files.asked import Asked
from barrier_tools.files.identity import differences, in_a_sentence
from barrier_tools.files.results import Launch
from barrier_tools.files.sweep_files import SETTINGS_FILE, launch_number, read_turns
from barrier_tools.statistics.pooling import copies_among
from barrier_tools.statistics.study import Judgement, Study
from barrier_tools.statistics.summary import ResultSet


@dataclass
class Verdict:
    """Whether a comparison may pass a regression gate, and if not, why."""

    # What the launches show to be worse.
    failures: list[str] = field(default_factory=list)
    # What the launches leave open.
    gaps: list[str] = field(default_factory=list)


def _asked_of(folder: Path, launches: list[Launch]) -> Asked | None:
    """Returns what the sweep in `folder` set out to do, or None for loose files. A sweep that has
    lost its record is taken to have set out to do what it tried."""
    asked, turns = Asked.of(folder), read_turns(folder)
    if asked or not (turns or (folder / SETTINGS_FILE).is_file()):
        return asked
    tried = [*folder.glob("launch-*"), *map(Path, turns)]
    cases = [case.name for each in launches for case in each.cases]
    return Asked(max(map(launch_number, tried), default=1), cases=cases)


def _shortcomings(launch: Launch, asked: Asked, ranks_of: Mapping[str, int]) -> Iterator[str]:
    """Yields each way in which a finished launch is not what the sweep asked for."""
    if asked.identity and not launch.identity:
        yield "does not say what it ran"
    elif asked.identity and launch.identity:
        if found := differences(asked.identity, launch.identity):
            yield f"ran something else than the sweep began with ({in_a_sentence(found)})"
    accounted = [
        case for case in launch.cases if case.figures.get(case.measure.key) or case.status != "ok"
    ]
    times = Counter(case.name for case in accounted)
    cut_by_budget = set(asked.rank_counts if asked.budget_s else [])
    cut_by_budget -= {case.scene.ranks for case in launch.cases}
    for name in dict.fromkeys([*asked.cases, *(case.name for case in launch.cases)]):
        if times[name] != 1 and ranks_of.get(name) not in cut_by_budget:
            yield f"has {name} {times[name]} times" if times[name] else f"lacks {name}"


def _account_for_sweep(side: ResultSet, folder: Path, asked: Asked, verdict: Verdict) -> None:
    """Adds to `verdict` each launch and case that the sweep asked for and the folder lacks."""
    finished = {launch_number(each.path): each for each in side.launches if each.complete}
    missing = sorted(set(range(1, asked.launches + 1)) - {*asked.left_out_launches, *finished})
    failed = {launch_number(each.path) for each in side.failed_tries}
    for numbers, how, found in (
        ([number for number in missing if number in failed], "failed", verdict.failures),
        (
            [number for number in missing if number not in failed],
            "did not come about",
            verdict.gaps,
        ),
    ):
        if numbers:
            launches = counted(asked.launches, "launch", "launches")
            which = listed([str(each) for each in numbers])
            found.append(f"{len(numbers)} of {side.label}'s {launches} {how} ({which})")
    if asked.name not in ("", folder.resolve().name) and folder.resolve().name in asked.sets:
        verdict.gaps.append(f"the folder '{folder}' holds the set {asked.name}")
    ranks_of = {name: each.case.scene.ranks for name, each in side.by_name.items()}
    verdict.gaps += [
        f"'{launch.path}' {lack}"
        for launch in side.launches
        if launch.complete
        for lack in _shortcomings(launch, asked, ranks_of)
    ]


def _crash_share(side: ResultSet) -> float:
    """The share of a set's launches that crashed, counting tries that were repeated."""
    return len(side.crashes) / len({launch.path for launch in side.launches + side.failed_tries})


def _judge_side(study: Study, side: ResultSet, verdict: Verdict) -> None:
    """Adds to `verdict` if the side crashes more than the first, or has no case that could be
    judged."""
    if _crash_share(side) > _crash_share(study.first):
        crashes = counted(len(side.crashes), "launch", "launches")
        verdict.failures.append(f"{crashes} of {side.label} crashed: {side.crashes[0].crash}")
    baselines = {each.case.baseline for each in side.by_name.values()}
    # The baseline counts as a subject only if nothing else was measured.
    subjects = side.by_name.keys() - baselines or baselines
    if not any(
        each.case.name in subjects and not each.obstacle for each in study.judgements_of(side)
    ):
        verdict.gaps.append(
            f"the gate could judge no case of {side.label}, leaving the baseline aside. Let sides "
            "with the same cases take turns in one barrier-sweep --set"
        )


def _judge_case(each: Judgement, name: str, strict: bool, verdict: Verdict) -> None:
    """Adds to `verdict` if the case has a new fault, or could not be judged."""
    if fault := each.new_fault:
        how = "has failed" if fault.status == "failed" else f"has become {fault.status}"
        verdict.failures.append(f"{name} {how}" + (f" ({fault.reason})" if fault.reason else ""))
    # A case that is new, or as faulty as it was, had no time to lose.
    elif each.obstacle and (strict or (each.old and each.old.timed)):
        verdict.gaps.append(f"{name} could not be judged ({each.obstacle})")


def judge(
    study: Study, paths: list[Path], limit_percent: float | None, strict: bool, is_one_sweep: bool
) -> Verdict:
    """Returns what fails the gate and what is left open. `paths` are where the study's sides were
    read from."""
    verdict = Verdict()
    for side, path in zip(study.sides, paths):
        if path.is_dir() and (asked := _asked_of(path, side.launches)):
            _account_for_sweep(side, path, asked, verdict)
    if is_one_sweep:
        copies = copies_among(each for side in study.sides for each in side.launches)
        verdict.gaps += [f"'{copy.path}' is a copy of '{first.path}'" for first, copy in copies]
    for side in study.later:
        _judge_side(study, side, verdict)

    slower = study.slower_than(limit_percent) if limit_percent is not None else []
    for each in study.judgements:
        name = each.case.name + (f" of {each.side.label}" if len(study.later) > 1 else "")
        _judge_case(each, name, strict, verdict)
        if limit_percent is None or each.obstacle or each.new_fault:
            continue
        bounds = each.match and each.match.change.slowdown()
        if any(each is one for one in slower):
            verdict.failures.append(f"{name} is shown to be more than {limit_percent:g}% slower")
        elif strict and not (bounds and bounds[1] <= 1 + limit_percent / 100):
            reach = f"its interval reaches {percent(bounds[1])}" if bounds else "it had no time"
            verdict.gaps.append(f"{name} is not shown to be within {limit_percent:g}%: {reach}")
    return verdict
