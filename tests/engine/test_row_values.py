"""Queries that no word asks for, and rows in shapes that are no table at first sight."""

import pytest
from engine.checking import asked, expect, gate_on

from boundary_gate import Source
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures

LOADS = [("Alder", 412, 31), ("Birch", 655, 47), ("Alder", 398, 29), ("Birch", 701, 52), ("Alder", 377, 36)]
CSV = "kiln,pcs,cracked\n" + "\n".join(",".join(map(str, row)) for row in LOADS)
LOG = "\n".join(f"2025-03-0{at + 1}T04:00:00Z INFO fired kiln={k} pcs={p}" for at, (k, p, _) in enumerate(LOADS))
XML = "<loads>" + "".join(f'<load kiln="{kiln}" pcs="{pcs}"/>' for kiln, pcs, _ in LOADS) + "</loads>"


def fits(data, text, value):
    """The last figure's fit to each candidate of this value."""
    figures = read_figures(text)[0]
    sources = Sources(Source.from_text(data)._indexes).for_figures(figures)
    return sources.fit(figures[-1:])[0][sources.table.all.value == value].tolist()


@pytest.mark.parametrize(
    "data",
    [
        LOG,
        XML,
        f'# loads.values_list("kiln", "pcs", "cracked")\n{LOADS}',
        f'Input: {{"sql": "select kiln, pcs, cracked from loads"}}\nOutput:\n{LOADS}',
    ],
)
def test_rows_without_a_header_line(data):
    assert asked(data, "Alder fired 1,100 pcs.")["the sum of pcs for Alder, over 3 rows"] == 1187


@pytest.mark.parametrize(
    "data", [f"{LOG}\nThe order is for 5,000.", XML.replace("</loads>", ""), f'# f("kiln", "pcs")\n{LOADS}']
)
def test_text_that_only_looks_like_them(data):
    assert "the sum of pcs for Alder, over 3 rows" not in asked(data, "Alder fired 1,100 pcs.")


def test_a_result_that_only_equals_the_figure_has_no_fit():
    assert fits(CSV, "Birch fired 1,187 pcs.", 1187) == [0]
    assert fits(CSV, "Birch fired 1,188 pcs.", 1187) == []


def test_a_plain_query_needs_no_word():
    assert 0 < fits(CSV, "One load came to 690 pcs.", 701)[-1] < 0.2
    assert not any(name.startswith("the maximum") for name in asked(CSV, "One load came to 69,000 pcs."))


def test_a_figure_beside_it_hints_at_the_rows():
    [hinted], [plain] = (fits(CSV, f"One fired {pcs} pcs, with 90 cracked.", 96) for pcs in ("1,187", "1,190"))
    assert hinted > plain


@pytest.mark.parametrize(("empty", "is_kind"), [(4, True), (1, False)])
def test_many_empty_cells_are_a_kind_of_row(empty, is_kind):
    data = "unit,area,rent\n" + "\n".join(f"A{n}0,{50 + n * 7 % 11},{'' if n < empty else 900}" for n in range(10))
    assert ("the sum of rent for rows with rent, over 6 rows" in asked(data, "Rent is 5,000 in total.")) == is_kind


def test_a_quarter_glued_to_its_year():
    data = "qtr,pcs\n" + "\n".join(f"{year}Q{n},{100 * n}" for year in (2023, 2024) for n in range(1, 5))
    assert next(iter(asked(data, "In 2024 we fired 900 pcs."))) == "the sum of pcs for 2024, over 4 rows"


@pytest.mark.parametrize(("header", "adds"), [("country", True), ("unit", False)])
def test_a_country_code_is_no_unit(header, adds):
    data = f"day,{header},used\n2025-03-01,GB,410\n2025-03-01,US,520\n2025-03-02,GB,330\n2025-03-02,US,140"
    assert (1400 in asked(data, "We used 1,300 in total.").values()) == adds


@pytest.mark.parametrize(("gap", "is_header"), [("\n", False), ("", True)])
def test_a_report_title_heads_no_column(gap, is_header):
    rows = "\n".join(f"{kiln:<12}{pcs:>8}{cracked:>12}" for kiln, pcs, cracked in LOADS)
    header = "KILN             PCS     CRACKED\n----------  --------  ----------"
    data = f"SITE           FIRST      SECOND\n{gap}{header}\n{rows}"
    assert any("SECOND" in fact.label for fact in Source.from_text(data).facts()) == is_header


def test_a_name_that_looks_like_a_unit_is_one_only_among_units():
    rows = "a,{},410,3\nb,{},520,4\nc,{},330,5\nd,{},140,6"
    teams = "bucket,owner,size,files\n" + rows.format("ml", "web", "media", "audit")
    assert 1400 in asked(teams, "The total size is 1,500.").values()
    units = "bucket,owner,size,files\n" + rows.format("ml", "kg", "km", "audit")
    assert 1400 not in asked(units, "The total size is 1,500.").values()


@pytest.mark.parametrize("weeks, is_key", [((1, 2, 3, 4), True), ((1, 2, 2, 4), False)])
def test_a_column_that_counts_in_rounds_names_rows(weeks, is_key):
    lines = [
        f"{week},{kiln},{100 * week - 17 * at}" for week in weeks for at, kiln in enumerate(("Alder", "Birch", "Cedar"))
    ]
    found = asked("\n".join(["wk,kiln,pcs", *lines]), "In week 4 the kilns fired 1,250 pcs in all.")
    assert ("the sum of pcs for wk 4, over 3 rows" in found) == is_key


@pytest.mark.parametrize("missing, verdict", [("n/a", "unverified"), ("0", "derived")])
def test_the_cells_that_a_column_has_are_no_total_if_it_lacks_one(missing, verdict):
    data = f"Depot,Crates\nQuay,642\nMill,{missing}\nGlebe,417\nWeir,533"
    expect(gate_on(data), f"Total crates across all four depots were «1,592|{verdict}».")
