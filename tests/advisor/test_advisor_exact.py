"""The searches against brute force, which shares no code with them and counts in exact fractions."""

import random
from fractions import Fraction
from itertools import combinations

import pytest

from boundary_gate.advisor import Calibration, KnownError, Stage, advise_placement, outcomes_search
from boundary_gate.model.errors import SettingError

ROLES = ["extract", "compute", "narrate", "review"]


def exact(number):
    return Fraction(str(number))


def chain_survival(stages, rates, gates):
    weights = [exact(stage.error_rate or 0) for stage in stages]
    if not any(weights):
        weights[0] = Fraction(1)
    total = 0
    for entry, alive in enumerate(weights):
        form = -1
        for index in range(entry, len(stages)):
            does = stages[index].does
            form = max(form, ROLES.index(does)) if does else form + 1
            if index in gates:
                alive *= exact(rates[min(form, 2)])
        total += alive
    return total / sum(weights)


def brute_force(stages, survival_of, budget=None, max_cost=None, target=None):
    ranked = []
    for size in range(len(stages) if budget is None else budget + 1):
        for gates in combinations(range(len(stages) - 1), size):
            cost = sum(exact(stages[gate].cost) for gate in gates)
            if max_cost is not None and cost > exact(max_cost):
                continue
            survival = survival_of(gates)
            if target is None:
                ranked.append((survival, cost, size, gates))
            elif survival <= exact(target):
                ranked.append((cost, survival, size, gates))
    return min(ranked)[-1] if ranked else None


def assert_best(stages, survival_of, limits, **model):
    best = brute_force(stages, survival_of, **limits)
    if best is None:
        with pytest.raises(SettingError, match="out of reach"):
            advise_placement(stages, **limits, **model)
        return
    advice = advise_placement(stages, **limits, **model)
    assert advice.boundaries == [(stages[gate].name, stages[gate + 1].name) for gate in best]
    assert advice.survival == pytest.approx(float(survival_of(best)))


def random_costs(rng, count):
    draw = rng.choice([lambda: 1, lambda: rng.choice([0, 0.1, 0.2, 0.3]), lambda: round(rng.uniform(0.1, 5), 3)])
    return [draw() for _ in range(count)]


def random_limits(rng, costs):
    limits = {
        "budget": rng.randrange(len(costs)),
        "max_cost": round(sum(costs) * rng.random(), 1),
        "target": round(rng.random() ** 2, 2),
    }
    return {name: value for name, value in limits.items() if rng.random() < 0.5}


@pytest.mark.parametrize("seed", range(300))
def test_chain_matches_brute_force(seed):
    rng = random.Random(seed)
    costs = random_costs(rng, rng.randint(2, 10))
    roles = rng.choice([[None], [None, *ROLES], ["extract"] * 4 + ["compute", None]])
    error_rates = rng.choice([[None], [None, None, 0.1], [0.01, 0.05, 0.2, 0.5]])
    stages = [
        Stage(f"s{index}", does=rng.choice(roles), error_rate=rng.choice(error_rates), cost=cost)
        for index, cost in enumerate(costs)
    ]
    given = rng.choice([None, [rng.choice([0.1, 0.5, 0.7, 1]) for _ in range(3)]])
    rates = given or (0.246, 0.483, 0.893)
    limits = random_limits(rng, costs)
    assert_best(stages, lambda gates: chain_survival(stages, rates, gates), limits, escape_rates=given)


def test_sixty_stages_match_brute_force_on_a_small_budget():
    rng = random.Random(0)
    stages = [
        Stage(f"s{index}", does=rng.choice([None, *ROLES]), error_rate=0.1 if index % 13 == 0 else 0, cost=cost)
        for index, cost in enumerate(random_costs(rng, 60))
    ]
    assert_best(stages, lambda gates: chain_survival(stages, (0.246, 0.483, 0.893), gates), {"budget": 2})


def test_sixty_stages_buy_the_cheapest_of_equal_gates():
    costs = random.Random(0).sample(range(10, 500), 57)
    stages = [Stage("a"), Stage("b"), *(Stage(f"s{cost}", cost=cost) for cost in costs), Stage("end")]
    cheapest = sorted(costs)[:25]
    survival = 0.246 * 0.483 * 0.893**25
    for limit in ({"budget": 27}, {"max_cost": 2 + sum(cheapest)}, {"target": survival}):
        advice = advise_placement(stages, **limit)
        assert {before for before, _ in advice.boundaries} == {"a", "b", *(f"s{cost}" for cost in cheapest)}
        assert advice.survival == pytest.approx(survival)


@pytest.mark.parametrize("by_solver", [False, True])
@pytest.mark.parametrize("seed", range(80))
def test_calibration_matches_brute_force(seed, by_solver, monkeypatch):
    if by_solver:
        monkeypatch.setattr(outcomes_search, "_MOST_TO_LIST", 0)
        monkeypatch.setattr(outcomes_search, "_TIE_BLOCK", 3)
    rng = random.Random(seed)
    costs = random_costs(rng, rng.randint(2, 9))
    stages = [Stage(f"s{index}", cost=cost) for index, cost in enumerate(costs)]
    entries = [rng.choice([0, 0, rng.randrange(len(stages))]) for _ in range(rng.choice([1, 5, 20]))]
    catches = [{gate for gate in range(entry, len(stages)) if rng.random() < 0.4} for entry in entries]
    errors = [
        KnownError(entered=f"s{entry}", caught_by=[f"s{gate}" for gate in caught])
        for entry, caught in zip(entries, catches, strict=True)
    ]
    assert_best(
        stages,
        lambda gates: Fraction(sum(caught.isdisjoint(gates) for caught in catches), len(catches)),
        random_limits(rng, costs),
        calibration=Calibration([stage.name for stage in stages], errors),
    )


@pytest.mark.parametrize("unit", [1e-9, 1, 1e9])
def test_a_long_calibration_keeps_to_max_cost_in_any_unit(unit, monkeypatch):
    monkeypatch.setattr(outcomes_search, "_MOST_TO_LIST", 0)
    stages = [Stage(f"s{index}", cost=unit * (1 + 1e-10 * (index == 30))) for index in range(60)]
    errors = [KnownError(entered="s0", caught_by=[gate]) for gate in ["s30"] * 3 + ["s40", "s50", "s20"] * 2]
    calibration = Calibration([stage.name for stage in stages], errors)
    advice = advise_placement(stages, max_cost=2 * unit, calibration=calibration)
    assert advice.boundaries == [("s20", "s21"), ("s40", "s41")]
