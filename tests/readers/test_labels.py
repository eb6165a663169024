"""Which labels, period and scale a table's figures come out with."""

import io

import openpyxl
import pytest
from pdfs import Text, build
from reading import facts, read, values

from boundary_gate import SettingError, Source
from boundary_gate.sources.facts import index_document


def markdown(*rows, above=""):
    return "\n".join([above, "", *(f"| {row} |" for row in rows)])


def series(text):
    index = index_document(read(text, "a.md"))
    return list(index.tables.of_group(0))


def test_every_figure_of_a_cell_is_a_fact():
    text = markdown("Arm | Age | Dose | Range", "Drug | 61 (4.5) | 3.1 ± 0.2 | 18% - 22%", "Sham | 60 | 3.0 | 17%")
    assert [figure for _, figure in facts(text)][:6] == ["61", "4.5%", "3.1", "0.2", "18%", "22%"]
    assert [figure for _, figure in facts(text.replace("Age", "Mean age"))][1] == "4.5"


def test_a_figure_in_a_label_is_a_fact_and_a_name_or_code_is_not():
    text = markdown("Rank | Site | Lot id | Yield", "1 | Plot 7 | 5512 | 40", "2 | Slope of 12 ha | 5513 | 35")
    found = [(one.header, one.entries[0].number) for one in series(text) if one.in_label]
    assert found == [("Rank", 1), ("Rank", 2), ("Site", 12)]


def test_a_last_column_called_notes_may_hold_the_results():
    results = markdown("Year | Meet | Place | Notes", "2001 | Oslo | 2nd | 13.52", "2002 | Rome | 5th | 13.70")
    assert ("2001 Oslo 2nd, Notes", "13.52") in facts(results)
    accounts = markdown("Item | Notes | 2024", "Sales | 4.1 | 900", "Costs | 4.2 | 700")
    assert [figure for _, figure in facts(accounts)] == ["900", "700"]


def test_a_repeated_header_belongs_to_the_column_before_it():
    text = markdown("Town | Bikes | Change | Cars | Change", "Ely | 40 | 3 | 90 | 7")
    assert [value.column for value in values(read(text, "a.md"))][1::2] == [("Bikes", "Change"), ("Cars", "Change")]


@pytest.mark.parametrize(
    ("header", "years"),
    [("2024 | Change | 2023 | Change | 2022", [2024, 2023]), ("2024 | 2023 | Change | 2022 | Change", [2024, 2023])],
)
def test_each_change_column_has_its_own_year(header, years):
    change = next(one for one in series(markdown(f"| {header}", "Tea | 9 | 8 | 7 | 6 | 5")) if one.relation)
    assert [entry.when.year for entry in change.entries] == years


def test_a_span_of_years_stays_whole():
    found = series(markdown("Parish | Births 1990-2000 | Births 2000-2010", "Ely | 40 | 55"))
    assert [(one.label, one.entries[0].since) for one in found][1] == ("Ely, Births 2000-2010", 2000)


def test_a_start_and_an_end_outrank_a_records_other_dates():
    [fact] = Source.from_data([{"filed": "2026-01-09", "start": "2023-04-01", "end": "2023-06-30", "val": 8}]).facts()
    assert str(fact.period) == "Q2 2023"


def test_indented_rows_stand_under_the_row_above():
    found = values(read("crop,tonnes\ncereals,90\n  oats,50\n  rye,40\nbeans,12", "a.csv"))
    assert [value.row for value in found] == [("cereals",), ("cereals", "oats"), ("cereals", "rye"), ("beans",)]
    flush_right = markdown("crop | tonnes", "barley | 90", "  oats | 50", "  peas | 40")
    assert all(len(value.row) == 1 for value in values(read(flush_right, "a.md")))


@pytest.mark.parametrize("gap", ["", "NaN"])
def test_a_label_written_once_holds_for_its_group(gap):
    rows = ["Farm | Crop | Tonnes", "Fen | Oats | 5", f"{gap} | Rye | 6", "Wold | Oats | 7", f"{gap} | Rye | 8"]
    assert facts(markdown(*rows))[3] == ("Wold Rye, Tonnes", "8 t")
    rows[2] = "Fen | Rye | 6"
    assert facts(markdown(*rows))[3] == ("Rye, Tonnes", "8 t")


@pytest.mark.parametrize(("size", "offset"), [(3, 1), (2, 0.5), (2, 0)])
def test_a_label_that_spans_rows_of_a_pdf(size, offset):
    page = [Text(50, 80, "Farm"), Text(150, 80, "Crop"), Text(330, 80, "Sacks", "right")]
    expected = []
    for group, farm in enumerate(["Fen", "Wold"]):
        top = 94 + 14 * size * group
        page.append(Text(50, top + 14 * offset, farm))
        for at, crop in enumerate(["Oats", "Rye", "Peas"][:size]):
            page += [Text(150, top + 14 * at, crop), Text(330, top + 14 * at, f"{group + 1}4{at}", "right")]
            expected.append((farm, crop))
    assert [value.row for value in values(read(build(page), "a.pdf"))] == expected


def test_two_header_lines_above_the_rule():
    text = markdown("Route | Peak | | Night |", "| Usual | Worst | Usual | Worst", "---|---|---|---|---")
    assert facts(f"{text}\n| A | 3 min | 9 min | 2 min | 6 min |")[3] == ("A, Night Worst", "6 min")


def test_a_sheet_that_went_through_pandas():
    text = markdown("Unnamed: 0 | Unnamed: 1 | Unnamed: 2", "NaN | 2019.0 | 2020.0", "Hay | 310.0 | 340.0")
    assert [fact.period.year for fact in Source.from_text(text).facts()] == [2019, 2020]


@pytest.mark.parametrize(("right", "tables"), [(["Barn", "Loft", "Shed"], 2), (["Sold", 3, 4], 1)])
def test_tables_side_by_side(right, tables):
    book = openpyxl.Workbook()
    for row in zip(["Field", "Top", "Low"], ["Bales", 60, 20], [None] * 3, right, ["Kept", 30, 50], strict=True):
        book.active.append(row)
    book.save(stream := io.BytesIO())
    assert len(read(stream.getvalue(), "a.xlsx").tables) == tables


def test_columns_with_no_header_have_no_period():
    rows = "Rent paid (410) (395) (380)\nWages paid (920) (870) (815)\nTax paid (77) (71) (64)"
    assert all(one.headless and one.entries[0].when is None for one in series(f"From the 2024 report.\n\n{rows}"))
    assert not any(one.headless for one in series(f"2024 2023 2022\n{rows}"))


@pytest.mark.parametrize(("label", "inverted"), [("(Increase) decrease", True), ("Increase (decrease)", False)])
def test_a_row_that_prints_a_rise_as_negative(label, inverted):
    assert series(markdown("| 2024", f"{label} in stock | (31)"))[0].inverted is inverted


@pytest.mark.parametrize(
    ("note", "shares"),
    [
        ("shares in thousands, $ in millions", 8120e3),
        ("(In millions, except shares, which are presented in thousands)", 8120e3),
        ("(in millions, except share data)", 8120),
        ("(in millions, except per share data)", 8120e6),
        ("(Dollars and shares in millions)", 8120e6),
    ],
)
def test_a_note_may_give_shares_their_own_scale(note, shares):
    text = markdown("| 2024", "Share repurchases | $640", "Weighted average shares | 8,120", above=note)
    assert [fact.value for fact in Source.from_text(text).facts()] == [640e6, shares]


def test_one_columns_scale_is_not_anothers():
    assert [fact.value for fact in Source.from_data([{"sales_millions": 4, "staff": 90}]).facts()] == [4e6, 90]


def test_a_scale_stated_once_holds_for_tables_of_money():
    tables = [markdown("| 2024", f"Line {name} | $40", above=f"## Part {name}") for name in "ABCDE"]
    staff = markdown("| 2024", "Staff | 75", above="## People")
    text = "\n\n".join(["All dollar amounts in this report are in thousands.", "We grew.", *tables, staff])
    assert [fact.value for fact in Source.from_text(text).facts()] == [40_000] * 5 + [75]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        ({"note": "Amounts are in cents.", "postage": 450, "item_count": 3}, [4.5, 3]),
        ([{"bid_micros": 2_500_000, "latency_micros": 40}], [2.5, 40]),
        ([{"Fund": "Alpha", "Price (GBp)": 250}], [2.5]),
        ([{"Part": "Bolt", "Length (mm)": 25, "Revenue (mm)": 3}], [25, 3e6]),
        ({"cpu": "750m", "cable": "750m"}, [0.75, 750]),
    ],
)
def test_small_units(data, expected):
    assert [fact.value for fact in Source.from_data(data).facts()] == expected


def test_an_inline_xbrl_tag_gives_the_scale_that_the_text_leaves_out():
    def tag(number, scale):
        return f'<ix:nonFraction scale="{scale}">{number}</ix:nonFraction>'

    page = (
        f"<html><table><tr><td>Loans<td>$<td>({tag('1,200', 3)}<td>)<tr><td>Rate<td><td>{tag(4.5, -2)}<td>%</table>"
        f"<p>Leases were ${tag(31, 6)} and bonds were ${tag(2.5, 9)} billion.</p></html>"
    )
    assert [fact.value for fact in Source.from_text(page).facts()] == [-1_200_000, 4.5, 31e6, 2.5e9]


def test_a_short_string_with_a_measure_is_read():
    assert [figure for _, figure in facts('{"clock": "3.2 GHz boost", "charger": "30W wired"}')] == ["3.2 GHz", "30 W"]
    assert facts("3.2 Fees are due monthly.") == []


def names(source):
    return [index.settings.names for index in source._indexes]


def test_whose_source_it_is():
    assert names(Source.from_text("5 vans", entity=["Fen Couriers", "FENC"])) == [("Fen Couriers", "FENC")]
    assert names(Source.from_text("Fen Couriers Inc. (NYSE: FENC) runs 5 vans.")) == [("Fen Couriers", "FENC")]
    assert names(Source.from_text("The depot runs 5 vans.")) == [()]
    with pytest.raises(SettingError, match="entity must be"):
        Source.from_text("5 vans", entity=[5])


def test_retrieved_chunks_keep_their_owners():
    chunks = [
        {"text": "We run 5 vans.", "metadata": {"file": "FEN_2024_10K.pdf"}, "score": 0.9},
        {"page_content": "We run 8 vans.", "metadata": {"source": "notes.txt", "company": "Wold"}},
    ]
    assert names(Source.from_text(str(chunks))) == [("FEN",), ("Wold",)]


def test_a_table_whose_empty_cells_were_dropped():
    text = markdown("2024 | 2023", "---|---", "Cash | $ | 41 | $ | 38", "Stock | 12 | 9")
    assert [(fact.value, fact.period.year) for fact in Source.from_text(text).facts()][1:3] == [(38, 2023), (12, 2024)]
    assert facts(markdown("Item | 2024 | 2023", "---|---|---", "Cash | 41 | 38", "Stock | 12"))[2] == ("Stock", "12")
    stacked = markdown(
        "Year endedJune 30, | Growth", "---|---", "(in millions) | 2024 | 2023", "Cash | $ | 41 | 38 | 8 | %"
    )
    assert facts(stacked) == [("Cash", "$41 million"), ("Cash", "$38 million"), ("Cash, Growth", "8%")]


def test_a_change_column_is_not_part_of_the_year_beside_it():
    found = series(markdown("| 2024 | 2023 |", "| Sold | Made | Change", "---|---|---|---", "Tea | 9 | 8 | 1"))
    assert found[-1].entries[0].when.year == 2024


@pytest.mark.parametrize(
    ("late", "options", "warned"), [("3.5%", {}, 1), ("3,5%", {}, 0), ("3.5%", {"decimal": ","}, 0)]
)
def test_a_figure_that_mixed_decimal_marks_leave_open_gives_a_warning(late, options, warned):
    source = Source.from_text(f"Shop;Visits;Takings;Returns\nEly;4.210;1.305,50;{late}", **options)
    assert sum("4.210 can be read two ways" in warning for warning in source.warnings) == warned


@pytest.mark.parametrize(("title", "period"), [("filed on March 3, 2025", "2024"), ("at March 3", "March 3, 2024")])
def test_the_day_that_a_report_was_filed_dates_no_figure(title, period):
    [fact] = Source.from_text(markdown("| 2024", "Stock | 12", above=f"# Accounts {title}")).facts()
    assert str(fact.period) == period


@pytest.mark.parametrize(("other", "month"), [("25/03/2024", 3), ("03/25/2024", 5)])
def test_a_columns_other_dates_say_whether_the_day_comes_first(other, month):
    assert Source.from_text(f"day,sold\n05/03/2024,4\n{other},6").facts()[0].period.month == month
