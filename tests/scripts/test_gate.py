"""The gate on made-up studies, each with one injury or none."""

import itertools
import json
import random
import shutil

import pytest
from conftest import BUILD
from made_up import case, write

from barrier_tools import compare
from barrier_tools.files.asked import Asked
from barrier_tools.cli import UserError
from barrier_tools.files.identity import Identity
from barrier_tools.files.sweep_files import FAILED

LIMIT_PERCENT = 5
BARRIERS = [("mpi-barrier", "mpi"), ("tree", "shm"), ("counter", "shm")]


def identity(build):
    return {"files": [{"role": "library", "name": "libmpi.so.12", "id": build}]}


class Study:
    """A sweep's folder. Its `suspect` is a later set that is `slowdown` times as slow in `tree`."""

    def __init__(self, path, chance, slowdown):
        self.path, self.chance = path, chance
        self.sets = chance.sample(["a", "b", "c"], chance.choice([2, 2, 3]))
        self.launches = chance.randint(4, 8)
        self.suspect = chance.choice(self.sets[1:])
        shutil.rmtree(path, ignore_errors=True)
        drift = [chance.lognormvariate(0, 0.3) for _ in range(self.launches)]
        for name in self.sets:
            for index, state in enumerate(drift, 1):
                factors = {"tree": slowdown if name == self.suspect else 1}
                cases = [
                    case(at, 99 * state * factors.get(at, 1) * chance.lognormvariate(0, 0.03), over)
                    for at, over in BARRIERS
                ]
                write(self.launch(name, index), cases, identity=identity(name))
            names = [each["name"] for each in cases]
            first = Identity.read(identity(name))
            Asked(self.launches, name, self.sets, names, first).save(path / name)
            turns = (f"launch-{at:03} turn-{at}\n" for at in range(1, self.launches + 1))
            (path / name / "sweep.turns").write_text("".join(turns))
        (path / "sweep.sets").write_text("\n".join(self.sets))

    def launch(self, name, index):
        return self.path / name / f"launch-{index:03}.json"

    def some_launches(self, name=None):
        """One, or all, of one set."""
        name = name or self.chance.choice(self.sets)
        files = [self.launch(name, index) for index in range(1, self.launches + 1)]
        return self.chance.sample(files, self.chance.choice([1, len(files)]))

    def edit(self, files, change):
        for path in files:
            document = json.loads(path.read_text())
            change(document["barrier_bench"])
            path.write_text(json.dumps(document))

    def status(self, *options):
        try:
            return compare.main([str(self.path), f"--fail-above={LIMIT_PERCENT}", *options], BUILD)
        except UserError:
            return 2


def lose_launches(study):
    for path in study.some_launches():
        path.unlink()


def lose_a_case(study):
    at = study.chance.randrange(len(BARRIERS))
    study.edit(study.some_launches(), lambda ours: ours["cases"].pop(at))


def lose_a_set(study):
    shutil.rmtree(study.path / study.chance.choice(study.sets))


def cut_a_file(study):
    path = study.some_launches()[0]
    path.write_text(path.read_text()[: study.chance.randrange(500)])


def cut_launches_short(study):
    study.edit(study.some_launches(), lambda ours: ours.update(complete=False))


def cut_a_case(study):
    study.edit(study.some_launches(), lambda ours: ours["cases"][1].update(median_ns=None))


def crash(study):
    for path in study.some_launches():
        path.with_suffix(".log").write_text(f"{FAILED}status 139\n")
        path.unlink()


def crash_and_try_again(study):
    for path in study.some_launches(study.suspect):
        path.with_suffix(".try-1.log").write_text(f"{FAILED}status 139\n")


def fail_a_case(study):
    status = study.chance.choice(["wrong", "hung", "skipped"])
    files = study.some_launches(study.suspect)
    study.edit(files, lambda ours: ours["cases"][2].update(status=status))


def double_a_launch(study):
    victim = study.some_launches()[0]
    others = sorted(set(study.path.glob("*/launch-*.json")) - {victim})
    shutil.copy(study.chance.choice(others), victim)


def double_a_case(study):
    study.edit(study.some_launches(), lambda ours: ours["cases"].append(ours["cases"][1]))


def double_a_set(study):
    shutil.copytree(study.path / study.sets[0], study.path / study.suspect, dirs_exist_ok=True)


def swap_two_sets(study):
    old, new, aside = (study.path / name for name in (study.sets[0], study.suspect, "aside"))
    for source, target in ((old, aside), (new, old), (aside, new)):
        source.rename(target)


def run_something_else(study):
    other = study.chance.choice([identity("other"), None])
    study.edit(study.some_launches(), lambda ours: ours.update(identity=other))


def leave_alone(study):
    pass


def reorder_the_sets(study):
    (study.path / "sweep.sets").write_text("\n".join(reversed(study.sets)))


def lose_a_sets_name(study):
    names = [name for name in study.sets if name != study.chance.choice(study.sets)]
    (study.path / "sweep.sets").write_text("\n".join(names))


def reorder_the_cases(study):
    study.edit(study.some_launches(), lambda ours: ours["cases"].reverse())


def add_a_copy(study):
    path = study.some_launches()[0]
    shutil.copy(path, path.with_name("launch-099.json"))


def lose_a_record(study):
    name = study.chance.choice(["sweep.asked", "sweep.turns"])
    (study.path / study.chance.choice(study.sets) / name).unlink()


# After these, something is missing or has failed, whatever the times are.
NEVER_PASS = [lose_launches, lose_a_case, lose_a_set, cut_a_file, cut_launches_short, cut_a_case]
NEVER_PASS += [crash, crash_and_try_again, fail_a_case, double_a_launch, double_a_case]
NEVER_PASS += [double_a_set, swap_two_sets, run_something_else]
# After these, the launches are whole, and must still show their slowdown.
HIDE_NOTHING = [leave_alone, reorder_the_sets, lose_a_sets_name, reorder_the_cases, add_a_copy]
HIDE_NOTHING += [lose_a_record]


@pytest.mark.parametrize("injury", NEVER_PASS + HIDE_NOTHING)
@pytest.mark.slow
def test_no_injured_study_passes(tmp_path, injury):
    """2,000 in all."""
    for seed in range(100):
        chance = random.Random(f"{injury.__name__} {seed}")
        study = Study(tmp_path / "study", chance, 1 if injury in NEVER_PASS else 9)
        injury(study)
        assert study.status() != 0, seed


@pytest.mark.slow
def test_studies_at_the_limit_fail_within_the_risk_and_equal_ones_hardly_ever(tmp_path):
    def statuses(slowdown, count):
        seeds = map(random.Random, range(count))
        return [Study(tmp_path / "study", chance, slowdown).status() for chance in seeds]

    at_the_limit = statuses(1 + LIMIT_PERCENT / 100, 400)
    assert set(at_the_limit) == {0, 1} and sum(at_the_limit) <= 0.05 * 400
    assert sum(statuses(1, 200)) <= 1


@pytest.mark.parametrize("slowdown, status", [(1, 0), (1.05, 1)])
def test_strict_needs_each_case_shown_to_be_within_the_limit(tmp_path, slowdown, status):
    study = Study(tmp_path / "study", random.Random(3), 1)
    for name, index in itertools.product(study.sets[1:], range(1, study.launches + 1)):
        old = json.loads(study.launch(study.sets[0], index).read_text())["barrier_bench"]
        factor = slowdown * study.chance.uniform(1.009, 1.011) ** (-1) ** index
        cases = [each | {"median_ns": each["median_ns"] * factor} for each in old["cases"]]
        study.edit([study.launch(name, index)], lambda ours: ours.update(cases=cases))
    assert (study.status(), study.status("--strict")) == (0, status)


def test_launches_that_a_budget_left_out_are_accounted_for(tmp_path):
    study = Study(tmp_path / "study", random.Random(3), 1)
    for name in study.sets:
        record = json.loads((study.path / name / "sweep.asked").read_text())
        more = {"launches": study.launches + 1, "budget_s": 60}
        (study.path / name / "sweep.asked").write_text(json.dumps(record | more))
    assert study.status() == 2
    for name in study.sets:
        more["left_out_launches"] = [study.launches + 1]
        record = json.loads((study.path / name / "sweep.asked").read_text())
        (study.path / name / "sweep.asked").write_text(json.dumps(record | more))
    assert study.status() == 0
