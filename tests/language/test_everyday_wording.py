"""Kinds of wording from news, sport, studies and instructions, each beside a near miss."""

import pytest

from boundary_gate.engine.profile import figure_profile
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.quantities import find_quantities
from boundary_gate.language.parse.tokens import label_terms


def figures(text):
    return read_figures(text)[0]


def figure(text, written):
    return next(each for each in figures(text) if text[each.start : each.end] == written)


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Osei averaged 18 points.", "18"),
        ("Osei had 18 points and 4 assists.", "18, 4"),
        ("Members earn 2 to 5 points.", "2, 5"),
        ("Pain fell 2 points on a 10-point scale.", "2 pp, 10"),
        ("Girls scored 3 points higher.", "3 pp"),
        ("Reward take-up rose 3 points to 40%.", "3 pp, 40 %"),
        ("She swam 1:58.41.", ""),
        ("She swam 58.41.", "58.41"),
        ("If guests come, double the rice.", ""),
        ("For June sales were $8, double the usual.", "8 USD, 2 x"),
        ("It is a three-point-five-star inn.", "3.5"),
        ("It is a three-star inn.", "3"),
        ("It was a No. 14 hit.", "14"),
        ("It was on bus No. 14 today.", ""),
        ("Of 4210 adults, 2044 were tested.", "4210, 2044"),
        ("Of the two years, 2024 was better.", ""),
        ("Few relapsed in the first three months after surgery.", "3 month"),
        ("Sales rose in the first three months of 2024.", ""),
        ("Highs are in the upper 60s.", ""),
        ("It loads in 60s.", "60 s"),
        ("Mean stay was 6.1 (2.4) days.", "6.1 day, 2.4 day"),
        ("Mean stay was 6.1, SD 2.4 days.", "6.1 day, 2.4 day"),
        ("The load was 6.1 (2.4 kg).", "6.1, 2.4 kg"),
    ],
)
def test_amounts(text, expected):
    assert (
        ", ".join(f"{f.quantity.size:g} {f.unit.symbol if f.unit else ''}".strip() for f in figures(text)) == expected
    )


@pytest.mark.parametrize("text, factor", [("We saw 85 MM patients.", 1), ("We have 85 MM users.", 1e6)])
def test_mm_may_be_a_diagnosis(text, factor):
    assert figures(text)[0].factor == factor


def test_people_are_counted_in_thousands_whatever_the_decimal_mark():
    assert [q.size for q in find_quantities("12,045 patients had 1,250 mg", ",")] == [12045, 1.25]


@pytest.mark.parametrize(
    "text, qualifier",
    [
        ("We invested over 90 hours.", "over"),
        ("It is invested over 3 years.", "exact"),
        ("Do not swallow more than 6 tablets.", "under"),
        ("You shouldn't wait longer than 2 hours.", "under"),
        ("Never charge less than $40.", "over"),
        ("It ran without exceeding 5%.", "under"),
        ("We did not count over 40 sites.", "over"),
        ("It fell, excluding over 40 sites.", "over"),
    ],
)
def test_bounds(text, qualifier):
    assert figures(text)[0].quantity.qualifier == qualifier


@pytest.mark.parametrize(
    "text, direction",
    [
        ("Exports plummeted 30%.", -1),
        ("Fares were hiked by 6%.", 1),
        ("The index shed 2%.", -1),
        ("It lost 2% of its value.", 0),
        ("It was slow, with bookings off 9%.", -1),
        ("The mill laid off 9%.", 0),
        ("Bread gave up 2 points of margin.", -1),
        ("Growth halved, yet it added $4 million of sales.", 1),
        ("It cut the stay by an average of 2 days.", -1),
        ("It cut the stay to an average of 2 days.", 0),
        ("The test gave a 12% lift.", 1),
    ],
)
def test_directions(text, direction):
    assert figures(text)[0].direction == direction


@pytest.mark.parametrize(
    "text, written, has, lacks",
    [
        ("They got zinc (n = 61) or saline (n = 58).", "58", "saline", "zinc"),
        ("Ruiz won 810 votes against Holt's 640 votes.", "810", "votes", "Holt"),
        ("Ruiz won 810 votes to Holt's 640.", "640", "Holt votes", "Ruiz"),
        ("There were 810 votes against Holt's plan.", "810", "votes against", "won"),
        ("Ruiz won, beating Holt, who polled 640.", "640", "Holt", "Ruiz"),
        ("Holt, the mayor, got 640.", "640", "Holt mayor", "got"),
        ("Ruiz beat Holt 58% to 42%.", "42%", "Holt", "Ruiz"),
        ("Holt was defeated by Ruiz 58% to 42%.", "58%", "Ruiz", "Holt"),
        ("Seven fewer women per 100 had fever.", "Seven", "women fever", "men"),
        ("Two vans left, and 3 of the 9 depots flooded.", "3", "depots", "vans"),
        ("There were 31, 40 and 52 orders.", "31", "orders", "staff"),
        ("The roll was 31 and 4 pupils left.", "31", "roll", "pupils"),
        ("Stay was 9 days (7 to 11) with zinc and 12 days (9 to 14) with saline.", "9 days", "zinc", "saline"),
        ("Stay was 9 days (7 to 11) with zinc and 12 days (9 to 14) with saline.", "12 days", "saline", "zinc"),
        ("Sales grew 4%, the slowest pace in years, to $7 million.", "$7 million", "sales", "pace"),
        ("It is $6 for children and $25 for a party of five.", "$25", "party", "children"),
        ("Wages, by contrast, were $3 million.", "$3 million", "wages", "contrast"),
        ("The 31-year-old was banned for 2 years.", "2 years", "banned", "age"),
        ("Zinc cut fever (OR 0.6) and cough (OR 0.8).", "0.8", "cough odds ratio", "fever"),
        ("Zinc cut fever (RR 0.6) and cough (RR 0.8).", "0.6", "fever RR", "cough"),
        ("Stay was 4% and 90-day survival was 71%.", "71%", "90 survival", "stay"),
    ],
)
def test_labels(text, written, has, lacks):
    label = figure(text, written).label
    assert label >= set(label_terms(has)) and label.isdisjoint(label_terms(lacks))


@pytest.mark.parametrize(
    "text, expected",
    [
        ("In 2024, the closing quarter had sales of $5.", (2024, 3)),
        ("Started in 1994, the bakery now has 60 staff.", None),
        ("Started in 1994, the bakery had 6 staff.", (1994, None)),
        ("Sales were $5, the most since 2018.", None),
        ("Sales were $5 in the half.", (None, 6)),
        ("turns = sales / average stock\nclosing stock 2022 = 410\nclosing stock 2021 = 380", (2022, None)),
    ],
)
def test_periods(text, expected):
    when = figures(text)[0].when
    assert (when and (when.year, when.months)) == expected


def test_a_split_year_in_full_is_one_year():
    assert figures("In 2016/2017 we sold 40 vans.")[0].when.straddles
    assert not figures("In 2012/2017 we sold 40 vans.")[0].when.straddles


def test_a_key_may_name_the_prior_year():
    assert figures("PRIOR_YEAR_SALES: 410")[0].when.back == 1
    assert figures("YEAR_SALES: 410")[0].when is None


@pytest.mark.parametrize(
    "text, written, versus",
    [
        ("Fever was rarer (RR 0.7, 95% CI 0.5 to 0.8).", "0.8", False),
        ("Fever was rarer (9/120 vs 15/118).", "120", False),
        ("Mean (SD) BMI was 26.2 (3.9).", "(3.9)", False),
        ("Sales were 1,210 (1,240).", "(1,240)", True),
        ("The ratio was 26.2 (24.9).", "(24.9)", True),
    ],
)
def test_statistics_in_brackets_are_no_earlier_values(text, written, versus):
    assert figure(text, written).versus == versus


def test_an_age_a_time_ago_and_a_duration_count_different_things():
    def noun(text):
        return figure_profile(figures(text)[0]).noun

    assert noun("A 30-year-old won.") == noun("Ann Oke, 30, won a prize.") == noun("The mean age was 30 years.")
    texts = ("A 6-year-old won.", "It shut 6 years ago.", "It ran for 6 years.", "We saw 6 falls.")
    assert len(set(map(noun, texts)) - {0}) == len(texts)
    assert noun("It ran for 2 years.") == noun("It took 24 months.")


def test_a_row_of_notes_keeps_its_name():
    assert figures("(rev / OI)\n- Marine 510 / 42. PY rev 480")[-1].scope == set(label_terms("marine"))
    assert not figures("- Vans 510. PY rev 480")[-1].scope


def test_a_denial_stops_at_the_next_subject():
    assert figures("Snow is not reported and winds reach 9 mph.")[0].mood == "asserted"
    assert figures("It is not reported that winds reach 9 mph.")[0].mood == "denied"


def test_a_race_time_is_a_result():
    assert not figures("She won the 200 m in 22.4 seconds.")[1].describes
    assert figures("Errors fell 40% in 20 seconds.")[1].describes
