"""Each figure of a sentence gets the words that say whose it is, and not its neighbour's."""

import pytest

from boundary_gate.engine.nearness import figure_wording
from boundary_gate.engine.wording import Place, importance, label_words
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.vocabulary import root, stem


def nearness(text: str, figure: str, word: str) -> float:
    """How near a word is to the figure that starts with these characters."""
    start = text.index(figure)
    found = next(each for each in read_figures(text)[0] if each.start <= start < each.end)
    weights = figure_wording(found).get(root(stem(word)))
    return weights[Place.NEAR] if weights else 0.0


ORDER_SET = "Pain was 3.1 with ketamine vs 4.4 with saline. Nausea was 12% vs 20%."
BRACKETS = "Zinc cut fever (RR 0.61, 95% CI 0.40 to 0.90; 5 trials) and cough (RR 0.72, 95% CI 0.55 to 0.97; 3 trials)."
SHARES = "Rash occurred in 12 patients (4%) in the aspirin group and 21 patients (7%) in the heparin group."
TWO_WAYS = (
    "The NNTs were 2.9, 2.3, 2.2 and 2.1 for sleep at one and two hours, and relief at one and two hours, respectively."
)
REPEATED = "Uptake was 12% in men and 15% in women at first, and 20% and 25% after the campaign."


@pytest.mark.parametrize(
    ("text", "figure", "own", "other"),
    [
        (BRACKETS, "0.90", "fever", "cough"),
        (BRACKETS, "3 trials", "cough", "fever"),
        (SHARES, "12", "aspirin", "heparin"),
        (SHARES, "21", "heparin", "aspirin"),
        ("Rash hit 26 of 198 with zinc and 48 of 396 with iron.", "48", "iron", "zinc"),
        ("Smith (45%) beat Jones (38%).", "38%", "jones", "smith"),
        ("Ottey placed behind Hall in 21.94.", "21.94", "ottey", "hall"),
        ("Unlike Leeds, York has 210,000 residents.", "210,000", "york", "leeds"),
        (ORDER_SET, "12%", "ketamine", "saline"),
        (ORDER_SET, "20%", "saline", "ketamine"),
        ("Infusion vs bolus, 120 patients.\n\nCure was 30/61 vs 22/59.", "22", "bolus", "infusion"),
        ("The zinc group had less pain than the iron group (3.1 ± 1.2 vs 4.4 ± 1.5).", "1.2", "zinc", "iron"),
        ("Zinc reduced nausea compared with iron (12% vs 20%).", "12%", "zinc", "iron"),
        ("Compared with iron, zinc cut nausea (12 (24%) vs 20 (40%)).", "40%", "iron", "zinc"),
        ("Nausea (12% vs 20%) was less common with zinc than with iron.", "12%", "zinc", "iron"),
        ("Sensitivity and specificity were 94% and 91%.", "94%", "sensitivity", "specificity"),
        ("Relapse in the zinc and iron groups was 12% and 15%, respectively.", "15%", "relapse", "zinc"),
        (REPEATED, "20%", "men", "women"),
        (REPEATED, "25%", "women", "men"),
        ("Relapse was 17% and 29% at 6 and 12 months, respectively.", "17%", "6", "12"),
        ("Relapse was 17% and 29% with 5 mg and 10 mg, respectively.", "29%", "10", "5"),
        (TWO_WAYS, "2.3", "sleep", "relief"),
        (TWO_WAYS, "2.2", "1", "2"),
        ("Rash hit 26 with exercise and 48 without.", "48", "nonexercise", "exercise"),
        ("We tried sugammadex (SUG) and atropine (ATR).\n\nSUG took 2.1 min.", "2.1", "sugammadex", "atropine"),
    ],
)
def test_own_word_is_nearer(text: str, figure: str, own: str, other: str) -> None:
    assert nearness(text, figure, own) > 0.65
    assert nearness(text, figure, other) < 0.45


def test_foil_keeps_the_figure_that_it_owns() -> None:
    assert nearness("Ottey placed behind Hall's 21.94.", "21.94", "hall") > 0.65


def test_order_is_not_given_to_a_comparison_over_time() -> None:
    text = "Pain was 3.1 with ketamine vs 4.4 with saline. Uptake was 12% vs 20% in 2019."
    assert nearness(text, "20%", "saline") < 0.45


def test_subject_of_a_copula_is_no_side() -> None:
    figures, _ = read_figures("Pain was lower compared with saline (3.1 vs 4.4).")
    assert not any(figure.side for figure in figures)


def test_dose_goes_with_its_own_count() -> None:
    text = "We treated 206 with 5 mg, 137 with 10 mg, and 94 with 20 mg."
    assert nearness(text, "137", "10") > nearness(text, "137", "5") + 0.1


@pytest.mark.parametrize("word", ["placebo", "surgery", "severe", "response", "county", "delivery", "health"])
def test_telling_word_is_not_taken_for_a_stop_word(word: str) -> None:
    assert importance(label_words(word)[0]) == 1
    assert importance(label_words("compared")[0]) < 1


@pytest.mark.parametrize(("one", "other"), [("compared", "placebo"), ("rate", "price"), ("posted", "job")])
def test_unlike_words_stay_apart(one: str, other: str) -> None:
    assert set(label_words(one)).isdisjoint(label_words(other))


def test_after_tax_income_is_no_tax() -> None:
    assert "@income_tax" not in label_words("after-tax income")
    assert "@income_tax" in label_words("tax on income")


def test_bold_line_with_a_dose_heads_its_list() -> None:
    assert nearness("**Ibuprofen 400 mg**\n- Responders: 54%\n- NNT 2.5", "2.5", "ibuprofen") > 0.45
    assert nearness("**Ibuprofen cured 40%**\n- Responders: 54%\n- NNT 2.5", "2.5", "ibuprofen") < 0.45
