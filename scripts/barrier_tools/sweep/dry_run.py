"""Asks barrier-bench what a sweep's launches would take, for --dry-run and --budget."""

from collections.abc import Sequence
from dataclasses import replace

from barrier_tools.cli import ERROR_PREFIX, UserError, counted, print_wrapped, rough_time
from barrier_tools.files.asked import Asked
from barrier_tools.sweep.budget import Budget
from barrier_tools.sweep.folder import SweepFolder
from barrier_tools.sweep.launcher import ask
from barrier_tools.sweep.run_plan import DRY_RUN, RunPlan, without_options
from barrier_tools.sweep.sets import SweepSet


def _plan_in(output: str, sweep_set: SweepSet) -> RunPlan | None:
    """Reads the plan that a set's dry run printed."""
    plan = RunPlan.in_output(output)
    has_teams = without_options(sweep_set.options, "--teams") != sweep_set.options
    return plan and replace(plan, can_drop_ranks=not has_teams)


def plan_on_the_node(folder: SweepFolder, timeout_s: float) -> RunPlan | None:
    """Gets the set's plan through the launcher, which also shows how long that takes to start the
    ranks. Returns None if the set's barrier-bench gives no plan."""
    outcome = folder.set.dry_run(folder.log_path(0), timeout_s, folder.lock)
    plan = _plan_in(outcome.output, folder.set)
    return plan and replace(plan, start_s=outcome.seconds)


def _plan_without_ranks(sweep_set: SweepSet, ranks: int) -> RunPlan:
    """Gets the set's plan without starting ranks. This may be a cluster's login node, so each rank
    is taken to get a core."""
    options = without_options(sweep_set.options, "--cpus", "--core-kind")
    words = [sweep_set.bench, *options, *DRY_RUN, "--topology", f"core:{ranks} pu:1"]
    asked = ask(words, sweep_set.variables)
    if plan := _plan_in(asked.stdout, sweep_set):
        return plan
    cause = asked.stderr.rpartition(ERROR_PREFIX)[2].strip()
    raise UserError(f"{sweep_set.prefix}barrier-bench gives no plan: {cause}")


def print_dry_run(sets: Sequence[SweepSet], launches: int, budget: Budget | None) -> None:
    ranks = sets[0].recipe.ranks
    plans = [_plan_without_ranks(each, ranks) for each in sets]
    if budget:
        budget.follow(plans)
        budget.require_room_for_a_turn()
    print_wrapped(f"For {counted(ranks, 'rank')} with a core each; nothing is measured.")
    allowed = budget.rehearse(launches) if budget else []
    cases, seconds = 0, 0.0
    for sweep_set, plan in zip(sets, plans):
        sizes = allowed or [plan.whole] * launches
        counts = [plan.rank_counts(size) for size in sizes]
        own_cases = sum(part.cases for part in plan.parts if part.ranks in counts[0])
        own_seconds = sum(map(plan.seconds, sizes))
        print_wrapped(
            f"{sweep_set.prefix}{counted(len(sizes), 'launch', 'launches')} of "
            f"{counted(own_cases, 'case')}, about {rough_time(own_seconds / len(sizes))} each."
        )
        asked = Asked(
            launches,
            left_out_launches=range(len(sizes), launches),
            rounds=plan.rounds,
            rank_counts=plan.rank_counts(),
        )
        if left_out := asked.left_out([min(size.rounds, plan.rounds) for size in sizes], counts):
            print_wrapped(left_out)
        cases, seconds = cases + own_cases, seconds + own_seconds
    print(f"{counted(cases, 'case')}, about {rough_time(seconds)}")
