"""The searches against brute force, which shares no code with them and counts in exact fractions."""

import random
from fractions import Fraction
from itertools import combinations, pairwise, product
from math import prod

import pytest

from boundary_gate.advisor import (
    Calibration,
    KnownError,
    Stage,
    advise_placement,
    graph_search,
    markov,
    outcomes_search,
)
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


def brute_force(costs, survival_of, budget=None, max_cost=None, target=None):
    ranked = []
    for size in range(1 + (len(costs) if budget is None else budget)):
        for gates in combinations(range(len(costs)), size):
            cost = sum(exact(costs[gate]) for gate in gates)
            if max_cost is not None and cost > exact(max_cost):
                continue
            survival = survival_of(gates)
            if target is None:
                ranked.append((survival, cost, size, gates))
            elif survival <= exact(target):
                ranked.append((cost, survival, size, gates))
    return min(ranked)[-1] if ranked else None


def assert_best(stages, survival_of, limits, places=None, **model):
    """Each of `places` is the handoffs that one gate covers."""
    places = places or [[(author.name, reader.name)] for author, reader in pairwise(stages)]
    costs = {stage.name: stage.cost for stage in stages}
    best = brute_force([costs[place[0][0]] for place in places], survival_of, **limits)
    if best is None:
        with pytest.raises(SettingError, match="out of reach"):
            advise_placement(stages, **limits, **model)
        return
    advice = advise_placement(stages, **limits, **model)
    assert advice.boundaries == [edge for gate in best for edge in places[gate]]
    assert advice.exact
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


PUBLISHED = (0.246, 0.483, 0.893)


def reaches_the_end(links, entry, blocked):
    """`links` is in pipeline order."""
    holders = {entry}
    for link in links:
        if link[0] in holders and link not in blocked:
            holders.add(link[1])
    return not holders <= {author for author, _ in links}


def graph_survival(links, stages, rates, checks):
    """Tries every way in which the checks can catch or miss. A check is the links that share one verdict."""
    weights = {name: exact(stage.error_rate) for name, stage in stages.items() if stage.error_rate}
    weights = weights or {name: 1 for name in stages if name not in {reader for _, reader in links}}
    total = Fraction(0)
    for entry, weight in weights.items():
        forms = {entry: ROLES.index(stages[entry].does or "extract")}
        for author, reader in links:
            if author in forms:
                does = stages[reader].does
                forms[reader] = max(
                    forms.get(reader, 0), forms[author], ROLES.index(does) if does else forms[author] + 1
                )
        met = [(check, exact(rates[min(forms[check[0][0]], 2)])) for check in checks if check[0][0] in forms]
        for caught in product([False, True], repeat=len(met)):
            blocked = {link for (check, _), hit in zip(met, caught, strict=True) if hit for link in check}
            if reaches_the_end(links, entry, blocked):
                total += weight * prod(1 - rate if hit else rate for (_, rate), hit in zip(met, caught, strict=True))
    return total / sum(weights.values())


def random_graph(rng, agents, handoffs, **settings):
    """Stages and edges, in the order in which advice lists them."""
    edges = rng.sample(list(combinations([f"s{index}" for index in range(agents)], 2)), handoffs)
    names = sorted({name for edge in edges for name in edge})
    stages = [
        Stage(name, cost=cost, **{field: rng.choice(values) for field, values in settings.items()})
        for name, cost in zip(names, random_costs(rng, len(names)), strict=True)
    ]
    return stages, edges


def places_of(edges, per_agent=False):
    rows = advise_placement(edges=edges, per_agent=per_agent, budget=0).handoffs
    places = [[(row.boundary[0], reader) for reader in (row.boundary[1], *row.also_to)] for row in rows]
    assert sorted(edge for place in places for edge in place) == sorted(edges)
    return places


@pytest.mark.parametrize("seed", range(60))
def test_a_graph_matches_brute_force(seed):
    rng = random.Random(seed)
    settings = rng.choice([{}, {"does": [None, *ROLES], "error_rate": [None, 0.1, 0.3]}])
    stages, edges = random_graph(rng, rng.randint(4, 6), rng.randint(2, 6), **settings)
    given, per_agent = rng.choice([None, [rng.choice([0.1, 0.5, 1]) for _ in range(3)]]), seed % 3 == 0
    places, named = places_of(edges, per_agent), {stage.name: stage for stage in stages}
    assert_best(
        stages,
        lambda gates: graph_survival(sorted(edges), named, given or PUBLISHED, [places[gate] for gate in gates]),
        random_limits(rng, [stage.cost for stage in stages]),
        places,
        edges=edges,
        escape_rates=given,
        per_agent=per_agent,
    )


@pytest.mark.parametrize("seed", range(8))
def test_a_loop_matches_brute_force_on_its_copies(seed):
    rng, rounds = random.Random(seed), 2 + seed % 2
    stages = [Stage(name, does=rng.choice(ROLES[:2]), cost=rng.randint(1, 3)) for name in "abcd"]
    edges = [("a", "b"), ("b", "c"), ("c", "b"), ("c", "d")]
    turns = ["a", *(f"{name}{at}" for at in range(rounds) for name in "bc"), "d"]
    links, places = list(pairwise(turns)), places_of(edges)
    copies = {turn: stages["abcd".index(turn[0])] for turn in turns}

    def survival(gates):
        checks = [[link] for link in links if [(link[0][0], link[1][0])] in [places[gate] for gate in gates]]
        return graph_survival(links, copies, PUBLISHED, checks)

    assert_best(stages, survival, random_limits(rng, [1] * 4), places, edges=edges, rounds=rounds)


def test_twenty_handoffs_match_brute_force_on_a_small_budget():
    stages, edges = random_graph(random.Random(3), 10, 20, error_rate=[None, 0.1])
    places, named = places_of(edges), {stage.name: stage for stage in stages}

    def survival(gates):
        return graph_survival(sorted(edges), named, PUBLISHED, [places[gate] for gate in gates])

    assert survival(brute_force([1] * 20, survival, budget=2)) < 1
    assert_best(stages, survival, {"budget": 2}, places, edges=edges)


def desks(count):
    """Researchers, each with an analyst, under one writer. Its best survival at each cost is a knapsack problem."""
    rng, stages, edges, best = random.Random(count), [], [], {0: 0.0}
    for at in range(count):
        first, second = rng.randint(1, 9), rng.randint(1, 9)
        stages += [Stage(f"r{at}", cost=first), Stage(f"a{at}", cost=second)]
        edges += [(f"r{at}", f"a{at}"), (f"a{at}", "writer")]
        options = [(0, 1), (first, 0.246), (second, 0.483), (first + second, 0.246 * 0.483)]
        totals = [(spent + cost, left + rate / count) for spent, left in best.items() for cost, rate in options]
        best = dict(sorted(totals, reverse=True))
    return stages, edges, min(left for spent, left in best.items() if spent <= 30)


def test_twenty_handoffs_are_exact_with_any_limit():
    stages, edges, best = desks(10)
    advice = advise_placement(stages, edges=edges, max_cost=30)
    assert (advice.exact, advice.survival) == (True, pytest.approx(best))
    assert "not exact" not in str(advice)


def test_more_handoffs_come_close_and_say_that_they_are_not_exact():
    stages, edges, best = desks(12)
    advice = advise_placement(stages, edges=edges, max_cost=30)
    assert not advice.exact
    assert "not exact" in str(advice)
    assert advice.cost <= 30
    assert best - 1e-12 <= advice.survival <= best * 1.05
    assert advise_placement(stages, edges=edges, target=0.5).survival <= 0.5
    assert advise_placement(stages, edges=edges, budget=2).exact
    with pytest.raises(SettingError, match="the best found within a cost of 30"):
        advise_placement(stages, edges=edges, max_cost=30, target=0.2)


def test_the_local_search_gates_parallel_paths_together(monkeypatch):
    monkeypatch.setattr(graph_search, "can_list", lambda goal: False)
    edges = [("a", "b"), ("a", "c"), ("b", "d"), ("c", "d"), ("d", "e")]
    assert advise_placement(edges=edges, budget=2).boundaries == edges[:2]


def test_too_many_paths_give_an_upper_bound_and_say_so(monkeypatch):
    edges = [("a", "b"), ("b", "c"), ("b", "d"), ("c", "e"), ("d", "e")]
    true = advise_placement(edges=edges).survival
    monkeypatch.setattr(markov, "ALWAYS_EXACT", 0)
    monkeypatch.setattr(markov, "_MOST_NODES", 0)
    advice = advise_placement(edges=edges)
    assert true < advice.survival == pytest.approx(1 - (1 - 0.246 * 0.483 * 0.893) ** 2)
    assert not advice.exact
    assert "upper bound" in " ".join(advice.notes)


@pytest.mark.parametrize("seed", range(20))
def test_a_calibration_on_a_graph_matches_brute_force(seed):
    rng = random.Random(seed)
    stages, edges = random_graph(rng, 5, rng.randint(4, 7))
    names, places = [stage.name for stage in stages], places_of(edges)
    names = list(dict.fromkeys([*(place[0][0] for place in places), *names]))
    entries = [rng.randrange(len(names) - 1) for _ in range(12)]
    errors = [KnownError(entered=names[at], caught_by=[n for n in names[at:] if rng.random() < 0.5]) for at in entries]

    def survival(gates):
        gated = [places[gate][0] for gate in gates]
        blocked = [{edge for edge in gated if edge[0] in error.caught_by} for error in errors]
        return Fraction(sum(map(reaches_the_end, [sorted(edges)] * 12, [each.entered for each in errors], blocked)), 12)

    limits = random_limits(rng, [stage.cost for stage in stages])
    assert_best(stages, survival, limits, places, edges=edges, calibration=Calibration(names, errors))
