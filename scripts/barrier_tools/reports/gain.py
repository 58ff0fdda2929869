"""Whether a user's program gained: the last lines of its sweep, and the headline of its page."""

from collections.abc import Iterator

from barrier_tools.cli import counted, number
from barrier_tools.files.sweep_files import MOST_LAUNCHES
from barrier_tools.statistics.comparison import SAME_WITHIN, Change
from barrier_tools.statistics.study import Judgement, Study
from barrier_tools.statistics.summary import ResultSet, Summary


def case_of(side: ResultSet) -> Summary:
    """Returns the one case that the launches of a user's program have."""
    return next(iter(side.by_name.values()))


def _failures(study: Study) -> Iterator[str]:
    """A sentence for each set under which the program failed."""
    healthy = [side.label for side in study.sides if not case_of(side).fault]
    for side in study.sides:
        summary = case_of(side)
        if summary.fault:
            count = f"{sum(each.faulty for each in summary.cases)} of {len(summary.cases)}"
            contrast = f", and {healthy[0]} in none" if healthy else ""
            reason = summary.fault.reason
            yield f"FAILED: {side.label} failed in {count} launches{contrast}: {reason}."


def _speed(change: Change) -> str:
    """Describes a change as in "1.21x as fast (95% interval 1.15x to 1.28x)"."""
    speed = change.ratio if change.higher_is_better else 1 / change.ratio
    bounds = sorted(1 / bound for bound in change.slowdown() or ())
    interval = " to ".join(f"{bound:.3g}x" for bound in bounds)
    return f"{speed:.3g}x as fast" + (f" (95% interval {interval})" if bounds else "")


def _verdict(study: Study, judgement: Judgement) -> str:
    """The sentence on whether the program ran faster under one set than under the first."""
    new, old = judgement.side.label, study.first.label
    assert judgement.match
    change, launches = judgement.match.change, min(judgement.match.launches)
    unit = " s" if study.unit == "s" else ""
    figures = f"{number(change.new)}{unit} against {number(change.old)}{unit}, {_speed(change)}"
    if change.verdict == "same":
        return f"{new} is the same as {old}, within {SAME_WITHIN - 1:.0%}: {figures}."
    if change.verdict != "cannot tell":
        return f"{new} is {change.verdict} than {old}: {figures}."
    if change.interval is None:
        cure = "One launch gives no interval; try --launches 10"
    elif needed := change.launches_to_tell(launches, MOST_LAUNCHES):
        more = counted(needed - launches, "more launch", "more launches")
        cure = f"About {more} of each would tell: run the sweep again with --launches {needed}"
    else:
        cure = f"Not even {MOST_LAUNCHES} launches would tell; try a longer run, or --figure"
    return f"Cannot tell whether {new} differs from {old}: {figures}. {cure}."


def gain_answer(study: Study) -> list[str]:
    """Returns the sentences that say whether the program gained. Failures come first."""
    lines = list(_failures(study))
    for each in study.judgements:
        if each.match:
            has_failed = case_of(each.side).fault or case_of(study.first).fault
            verdict = _verdict(study, each)
            lines.append(f"Of the launches that ended well: {verdict}" if has_failed else verdict)
    for side in study.sides:
        if warned := next(
            (launch.warnings["drop-in"] for launch in side.launches if launch.warnings), None
        ):
            lines.append(f"But under {side.label} the drop-in warned: {warned.message}")
    if not study.later and (values := case_of(study.first).values()):
        spread = f"{number(min(values))} to {number(max(values))}"
        median = number(case_of(study.first).median())
        lines.append(
            f"{study.first.label}: a median of {median} ({spread}). Add a --set to compare."
        )
    return lines
