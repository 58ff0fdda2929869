"""Reads the predictions of `explain --json`, which docs/reference.md describes."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from barrier_tools.files.records import field
from barrier_tools.files.results import Parameters, Scene, Series, figure_in, parameters_in


class Level(NamedTuple):
    """One level of a machine, such as the L3 caches, and which of its members belong together."""

    name: str
    groups: list[list[int]]


class Transfer(NamedTuple):
    """One signal of a predicted barrier."""

    sender: int
    receiver: int
    sent_ns: float
    received_ns: float


@dataclass(frozen=True)
class Prediction:
    """The model's time for one barrier in one scene."""

    series: Series
    scene: Scene
    parameters: Parameters
    ns: float
    bound_ns: float
    levels: list[Level]
    boundaries: dict[str, int]
    # The MPI library whose MPI_Barrier is predicted. It is empty for any other barrier.
    library: str
    timeline: list[Transfer]
    critical_path: list[Transfer]
    pattern_parameters: Parameters = ()


@dataclass(frozen=True)
class PredictionFile:
    """The JSON that `barrier-bench explain` writes."""

    name: str
    # The topology and the CPU are empty if the file does not name them.
    topology: str
    cpu: str
    predictions: list[Prediction]
    unpredicted: list[str]


def nested_order(members: list[int], levels: list[Level]) -> list[int]:
    """Orders ranks or CPUs so that the members of each group stand together."""
    order = sorted(members)
    for level in levels:
        first = {member: min(group) for group in level.groups for member in group}
        order.sort(key=lambda member: first.get(member, member))
    return order


def _read_transfers(records: Any, ranks: int) -> list[Transfer]:
    transfers = [
        Transfer(
            field(each, "from", int),
            field(each, "to", int),
            *(figure_in(each[key], key) for key in ("sent_ns", "received_ns")),
        )
        for each in records or []
    ]
    if any(not 0 <= rank < ranks for each in transfers for rank in each[:2]):
        raise ValueError(f"a signal names a rank outside 0 to {ranks - 1}")
    return transfers


def _predictions_from(record: Any) -> list[Prediction]:
    if "predicted_ns" not in record:
        raise ValueError("it has no predictions; run `explain --json` with --latencies")
    ranks = field(record, "ranks", int)
    levels = []
    for level in field(record, "levels", list):
        groups: dict[int, list[int]] = {}
        for rank in range(ranks):
            groups.setdefault(level["leaders"][rank], []).append(rank)
        levels.append(Level(field(level, "name", str), list(groups.values())))
    library = field(record, "library", str, "")
    algorithm, name = (field(record, key, str) for key in ("algorithm", "name"))
    return [
        Prediction(
            Series(algorithm, name, over, "library" if library else "spin"),
            Scene(ranks, field(record, "placement", str), "back-to-back"),
            parameters_in(record, "parameters"),
            figure_in(ns, "predicted_ns"),
            figure_in(record["bound_ns"], "bound_ns"),
            levels,
            {part: int(most) for part, most in field(record, "boundaries", dict, {}).items()},
            library,
            _read_transfers(record["timeline"][over], ranks),
            _read_transfers(record["critical_path"][over], ranks),
        )
        for over, ns in field(record, "predicted_ns", dict).items()
        if ns
    ]


def prediction_file(name: str, records: list[Any]) -> PredictionFile:
    predictions = [each for record in records for each in _predictions_from(record)]
    predicted = {each.series.choice for each in predictions}
    return PredictionFile(
        name,
        field(records[0], "topology", str, ""),
        field(records[0], "cpu", str, ""),
        predictions,
        list(dict.fromkeys(each["name"] for each in records if each["name"] not in predicted)),
    )
