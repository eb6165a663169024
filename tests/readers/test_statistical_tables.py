"""Tables as statistical offices and journals print them: marks, bands, unit rows, and counts with their shares."""

import pytest
from reading import facts

from boundary_gate import Source
from boundary_gate.sources.readers.layout.words import Kind, bare_label, bare_value, kind_of


def table(*rows, caption=""):
    lines = [f"| {row} |" for row in rows]
    return "\n".join([caption, "", lines[0], "|-" * (rows[0].count("|") + 1) + "|", *lines[1:]])


def figures(*rows, caption=""):
    return [figure for _, figure in facts(table(*rows, caption=caption), "t.md")]


def labels(*rows):
    return {figure: label for label, figure in facts(table(*rows), "t.md")}


def years(*rows, caption=""):
    found = Source.from_bytes(table(*rows, caption=caption).encode(), name="t.md").facts()
    return {fact.text: fact.period and fact.period.year for fact in found}


@pytest.mark.parametrize(("beside", "figure"), [(' rowspan="2"', "41%"), ("", "41")])
def test_one_cell_under_a_header_that_reaches_down_is_a_header(beside, figure):
    unit = '<th colspan="2">percent</th>' if beside else '<th colspan="3">Coast</th>'
    page = (
        f"<table><tr><th{beside}>Port</th><th>Ferries</th><th>Yachts</th></tr><tr>{unit}</tr>"
        "<tr><td>Oban</td><td>41</td><td>59</td></tr><tr><td>Wick</td><td>35</td><td>65</td></tr></table>"
    )
    assert facts(page, "t.html")[0][1] == figure


@pytest.mark.parametrize(("mark", "label"), [("F", "Oban, Yachts"), ("shut", "Oban 32, Ferries")])
def test_withheld_figures_leave_a_column_of_figures(mark, label):
    read = labels("Port | Ferries | Yachts", "Oban | 41 | 32", f"Wick | 35 | {mark}", f"Ayr | 28 | {mark}")
    assert label in read.values()


@pytest.mark.parametrize(("first", "is_name"), [("3 or more", True), ("7", False)])
def test_bands_name_their_rows(first, is_name):
    read = labels("Boats | Owners | Renters", "0 | 41 | 32", "1 | 35 | 18", f"{first} | 28 | 11")
    assert (read["28"] == f"{first}, Owners") == is_name


@pytest.mark.parametrize("line", [" | number | ", "Fleet | number | "])
def test_a_unit_row_holds_for_every_column(line):
    rows = ("Port | East / percent | West / percent", "Oban | 41.5 | 32.5", line, "Hulls | 35.5 | 18.5")
    assert figures(*rows) == ["41.5%", "32.5%", "35.5", "18.5"]


def test_the_header_of_an_empty_column_is_no_note():
    assert figures("Club | Votes | % | Seats", "Red | | | 12", "Blue | | | 9") == ["12", "9"]
    assert figures("% | Seats", "Red | 12", "Blue | 9") == ["12%", "9%"]


def test_a_percent_sign_under_unit_is_the_whole_row_s():
    assert figures("Test | Now | Before | Unit", "Fat | 5.9 | 6.1 | %", "Salt | 3 | 4 | g")[:2] == ["5.9%", "6.1%"]


def test_a_ratio_takes_no_scale():
    rows = ("Port | Berths / in thousands | Boats / in thousands | Boats a berth / ratio", "Oban | 1.5 | 4.5 | 3.0")
    assert figures(*rows) == ["1.5 thousand", "4.5 thousand", "3.0"]


@pytest.mark.parametrize(
    ("written", "bare"),
    [
        ("Other institutionb", "Other institution"),
        ("Intensity (%)c", "Intensity (%)"),
        ("Swelling^a", "Swelling"),
        ("Tolerant^1", "Tolerant"),
        *((name, name) for name in ("Guatemala", "Myself", "Mentioned", "BMI, kg/m^2", "Cells, 10^9", "e^x")),
    ],
)
def test_marks_on_labels(written, bare):
    assert bare_label(written) == bare


@pytest.mark.parametrize(
    ("cell", "is_figure"),
    [
        *((cell, True) for cell in ("12.5^a", "4^c (12)", "0.52** (0.1, 0.9)", "p = 0.04", "39 (7; 13-56)", "90 ± 12")),
        *((cell, False) for cell in ("p = see text", "39 (7 left)", "2 (x) 4 y")),
    ],
)
def test_marked_cells_are_figures(cell, is_figure):
    assert (kind_of(bare_value(cell)) is Kind.FIGURE) == is_figure


@pytest.mark.parametrize(
    ("label", "cell", "read"),
    [
        ("Smokers", "62 (14)", ["62", "14%"]),
        ("Age (years)", "62 (14)", ["62 years", "14 years"]),
        ("Age, y", "62.5", ["62.5 years"]),
        ("Weight, kg, mean (SD)", "62.5 (4.5)", ["62.5 kg", "4.5 kg"]),
        ("Smokers, % (n)", "62.5 (14)", ["62.5%", "14"]),
        ("Visits", "620 (140)", ["620", "140"]),
        ("Pressure (mm Hg)", "120", ["120 mmHg"]),
        ("Ratio (M:F)", "1.2", ["1.2"]),
        ("Response (CR + PR)", "13", ["13"]),
        ("Users (mn)", "13", ["13 million"]),
    ],
)
def test_the_units_of_a_study(label, cell, read):
    assert figures("Trait | Treated", f"{label} | {cell}", "Sites | 7")[:-1] == read


@pytest.mark.parametrize(("label", "figure"), [("n", "48"), ("30–39", "48"), ("Median", "48 years")])
def test_a_section_s_unit_is_not_that_of_its_counts(label, figure):
    assert figure in figures("Trait | Treated | Control", "Age (years): | | ", f"{label} | 48 | 51", "Mean | 44 | 45")


@pytest.mark.parametrize(("share", "label"), [("60.0", "Height, Treated"), ("20.0", "Sex: Height, Treated")])
def test_a_section_ends_when_its_shares_make_a_whole(share, label):
    rows = ("Trait | Treated", "Sex: | ", "Men | 8 (40.0)", f"Women | 12 ({share})", "Height | 171")
    assert labels(*rows)["171"] == label


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("The growers had a mean (M, SD) age that was well above that of the county as a whole.", "48"),
        ("The harvests that the growers of the county reported are given below (in millions).", "48 million"),
    ],
)
def test_a_sentence_must_spell_its_scale(text, figure):
    assert figures("Crop | North", "Oats | 48", "Rye | 51", caption=f"{text}\n\nCrops")[0] == figure


@pytest.mark.parametrize(("caption", "figure"), [("Fares (in cents)", "2.5"), ("Fares (in dollars)", "250")])
def test_cents_in_a_caption(caption, figure):
    data = table("Route | 2023 | 2024", "North | 250 | 275", "South | 120 | 130", caption=caption).encode()
    assert float(next(iter(Source.from_bytes(data, name="t.md").facts())).value) == float(figure)


@pytest.mark.parametrize(
    ("header", "other", "figure"), [("flag", "US", "410"), ("unit", "US", "410 GB"), ("of", "MB", "410 GB")]
)
def test_a_name_is_a_unit_only_among_units(header, other, figure):
    assert figures(f"host | {header} | used", "ash | GB | 410", f"elm | {other} | 520")[0] == figure


def test_years_that_straddle():
    read = years("Port | Calls | Change from 2017/2018", "Oban | 41 | 3", "Wick | 35 | 2", caption="Calls, 2018/2019")
    assert (read["41"], read["3"]) == (2019, 2019)


@pytest.mark.parametrize(
    ("header", "year"), [("2018r", 2018), ("2008-09", 2009), ("1988-98", 1998), ("2017 dollars", None)]
)
def test_the_year_of_a_header(header, year):
    read = years(f"Port | {header} | 2012-13", "Oban | 41.5 | 3.5", "Wick | 35.5 | 2.5")
    assert next(iter(read.values())) == year


def test_a_header_loses_its_years_with_the_words_that_join_them():
    assert labels("Port | Calls | Change from 2018 to 2019", "Oban | 41 | 3", "Wick | 35 | 2")["3"] == "Oban, Change"


@pytest.mark.parametrize(("earlier", "year"), [("38", 2024), ("", 2030)])
def test_a_dated_name_across_years(earlier, year):
    assert years("Debt | 2024 | 2023", f"Bonds due June 2030 | 41 | {earlier}", "Loans | 35 | 22")["41"] == year


@pytest.mark.parametrize(("header", "year"), [("Notes", None), ("Built", 2019)])
def test_a_remark_does_not_date_its_row(header, year):
    assert years(f"Boat | Seats | {header}", "Tern | 41 | Due in June 2019", "Gull | 35 | Sold")["41"] == year


def test_rows_that_recur_show_every_section():
    block = ("  Boats | {}1", "    Sail | {}2", "    Motor | {}3")
    rows = [row for port, n in (("Oban", 1), ("Wick", 2)) for row in (f"{port} | ", *(r.format(n) for r in block))]
    assert labels("Kind | Calls", *rows)["22"] == "Wick: Boats: Sail, Calls"


@pytest.mark.parametrize(("closing", "year"), [("December 31, 2023", 2023), ("December 31, 2025", None)])
def test_a_movement_is_of_the_year_between_its_balances(closing, year):
    rows = ("Held at December 31, 2022 | 410 | 9", "Granted | 35 | 4", f"Held at {closing} | 445 | 13")
    assert years("Options | Staff | Board", *rows)["35"] == year


def test_columns_that_differ_in_a_small_word_keep_their_own_names():
    read = labels("Port | Boats with sails | Boats without sails", "Oban | 41 | 32", "Wick | 35 | 18")
    assert (read["41"], read["32"]) == ("Oban, Boats with sails", "Oban, Boats without sails")


@pytest.mark.parametrize(("sign", "figure"), [("$", "$35"), ("", "35%")])
def test_a_percent_sign_in_the_stub_is_not_for_a_column_of_money(sign, figure):
    assert figure in figures("% change | 2023 | 2024", f"Fees | {sign}41 | {sign}32", "Rent | 35 | 18")


def test_a_dated_event_is_no_balance():
    rows = ("Held at June 30, 2022 | 410", "Won | 35", "Split on July 1, 2022 | 9", "Held at June 30, 2023 | 454")
    read = years("Options | Staff", *rows)
    assert (read["35"], read["9"]) == (2023, 2022)


def test_a_dash_in_a_row_of_units_takes_no_percent_sign_from_the_next_column():
    assert figures("Port | Berths | Full", " | - | %", "Oban | 41 | 32", "Wick | 35 | 65")[:2] == ["41", "32%"]
    assert figures("Port | 2024 | ", "Oban | - | %", "Wick | 35 | %", "Ayr | 28 | %") == ["35%", "28%"]
