import html

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import prose, read, seeded, values

from boundary_gate.model.errors import SourceError

FILING = """<?xml version="1.0"?>
<html xmlns:ix="urn:example"><head><title/></head><body>
<div style="display: none"><ix:header>999</ix:header></div>
<div><span style="font-weight:700">FEN COURIERS INC.</span></div>
<div><span style="font-weight:700">STATEMENTS OF INCOME</span></div>
<div>(in thousands)</div>
<table>
<tr><td/><td/><td/><td/><td/><td/><td/><td/><td/></tr>
<tr><td colspan="3"/><td colspan="6">Year ended March 31,</td></tr>
<tr><td colspan="3"/><td colspan="3">2024</td><td colspan="3">2023</td></tr>
<tr><td colspan="3">Sales<span style="position:relative;top:-3pt">(1)</span></td>
    <td>$</td><td><ix:nonFraction>8,120</ix:nonFraction>&#160;</td><td/><td>$</td><td>7,455</td><td/></tr>
<tr><td colspan="3">Other income</td><td colspan="2">(310</td><td>)</td>
    <td colspan="2">96<sup>2</sup></td><td style="visibility:hidden">)</td></tr>
<tr><td colspan="3">Margin</td><td colspan="2">4.1</td><td>%</td><td colspan="2">3.9</td><td>%</td></tr>
</table>
<table><tr><td>(1)</td><td>Includes $40 thousand of grants.</td></tr></table>
<div>17</div><hr/><div><a href="#toc">Table of Contents</a></div>
</body></html>"""


def page(markup):
    return read(markup, "a.html")


def test_a_statement_as_filings_set_it():
    document = page(FILING)
    now, then = ("Year ended March 31,", "2024"), ("Year ended March 31,", "2023")
    assert values(document) == [
        (("Sales",), now, "$8,120"),
        (("Sales",), then, "$7,455"),
        (("Other income",), now, "(310)"),
        (("Other income",), then, "96"),
        (("Margin",), now, "4.1%"),
        (("Margin",), then, "3.9%"),
    ]
    (table,) = document.tables
    assert table.headings == ("FEN COURIERS INC.", "STATEMENTS OF INCOME")
    assert (table.before, table.rows[0].where) == ("(in thousands)", "table 1, row 4")
    assert prose(document) == ["(in thousands)", "Includes $40 thousand of grants."]
    assert document.opening.startswith("FEN COURIERS INC.\n")


def test_headers_and_labels_that_span():
    document = page(
        """<table><caption>Parcels sent</caption>
        <thead><tr><th rowspan=2>Area<th rowspan=2>Depot<th colspan=2>2024<tr><th>Air<th>Road</thead>
        <tr><td rowspan=2>North<td>Leeds<td>11<td>12
        <tr><td>York<td style="display:none">99<td>13<td>14
        <tr hidden><td>South<td>Hove<td>15<td>16</table>"""
    )
    assert values(document) == [
        (("North", "Leeds"), ("2024", "Air"), "11"),
        (("North", "Leeds"), ("2024", "Road"), "12"),
        (("North", "York"), ("2024", "Air"), "13"),
        (("North", "York"), ("2024", "Road"), "14"),
    ]
    assert document.tables[0].headings == ("Parcels sent",)


def test_a_figure_that_spans_rows_is_counted_once():
    document = page("<table><tr><th>Depot<th>Vans<th>Rent<tr><td>Leeds<td>4<td rowspan=2>900<tr><td>York<td>5</table>")
    assert [value.text for value in values(document)] == ["4", "900", "5"]


def test_a_layout_table_is_read_through():
    document = page(
        """<table><tr><td><a href="/">Home</a></td><td><h2>Fleet</h2><p>We run 40 vans.</p>
        <table><tr><th>Depot<th>Vans<tr><td>Leeds<td>25<tr><td>York<td>15</table></td></tr></table>"""
    )
    assert prose(document) == ["We run 40 vans."]
    assert values(document) == [(("Leeds",), ("Vans",), "25"), (("York",), ("Vans",), "15")]
    assert document.tables[0].headings == ("Fleet",)


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("341<sup>3</sup> vans", "341 vans"),
        ('341<span style="vertical-align: super">3</span> vans', "341 vans"),
        ('341<span class="note">3</span> vans', "341 vans"),
        ('341<a href="#n3">3</a> vans', "341 vans"),
        ('<a href="#fleet">341</a> vans', "341 vans"),
        ("<b>3</b>41 vans", "341 vans"),
        ("<s>$20</s> $15", "$15"),
        ("<sup>$</sup>15 a day", "$15 a day"),
        ("2.5 × 10<sup>6</sup> cells", "2.5 × 10^6 cells"),
        ("10<sup>−3</sup> g", "10^-3 g"),
        ("110<sup>6</sup> vans", "110 vans"),
        ("90 m<sup>2</sup> of floor", "90 m² of floor"),
        ("5<script>var a = 7</script><!-- 8 --> vans", "5 vans"),
        ('5<span class="gone">7</span> vans', "5 vans"),
        ('5<span class="narrow"> vans</span>', "5 vans"),
        ("5&nbsp;vans &amp; 2<br>bikes", "5 vans & 2 bikes"),
    ],
)
def test_text_is_read_as_it_shows(markup, shown):
    styles = ".gone{display:none} @media print { .a { top: 0 } .narrow { display: none } } .note{vertical-align:super}"
    assert prose(page(f"<style>{styles}</style><p>We have {markup}.</p>")) == [f"We have {shown}."]


def test_passages_stand_under_their_headings_and_lead_ins():
    document = page(
        """<h1>Report</h1><h2>Air</h2><p>We flew 5 tonnes.</p><h2>Road</h2><p>By depot:</p>
        <ul><li>Leeds<ul><li>9 vans</li></ul></li><li>York has 4 vans.</li></ul><p>In all 13 vans.</p>
        <dl><dt>Drivers</dt><dd>21</dd></dl>"""
    )
    found = {passage.text: passage.headings for passage in document.passages}
    assert found["We flew 5 tonnes."] == ("Report", "Air")
    assert found["9 vans"] == ("Report", "Road", "By depot", "Leeds")
    assert found["York has 4 vans."] == ("Report", "Road", "By depot")
    assert found["In all 13 vans."] == found["Drivers: 21"] == ("Report", "Road")


def test_a_bold_line_with_a_figure_is_not_lost_as_a_title():
    assert prose(page("<p><b>Total Vans 41</b></p><h2>Sales up 12%</h2>")) == ["Total Vans 41", "Sales up 12%"]


def test_a_preformatted_table():
    document = page(
        "<h2>Fleet</h2><pre>\nDepot     2024    2023\nLeeds       25      21\nYork City   15      12\n</pre>"
    )
    assert values(document)[:2] == [(("Leeds",), ("2024",), "25"), (("Leeds",), ("2023",), "21")]
    assert document.tables[0].headings[0] == "Fleet"


def test_thousands_of_unclosed_tags():
    assert prose(page("<font>" * 5000 + "We run 40 vans.")) == ["We run 40 vans."]


def test_a_page_that_only_a_script_would_fill_is_empty():
    with pytest.raises(SourceError, match=r"a\.html is empty"):
        page("<html><body><div id=app></div><script>show(5)</script></body></html>")


WRAPPERS = st.sampled_from(["{}", "<b>{}</b>", "<p> {} </p>", "{}<sup>1</sup>", "{}<span hidden>7</span>"])


@seeded
@given(st.lists(st.tuples(st.integers(1, 10**7), WRAPPERS, st.booleans()), min_size=2, max_size=8))
def test_markup_never_changes_a_figure(rows):
    body = "".join(
        f"<tr><td>{html.escape('R&D ' + chr(65 + index) * 3)}</td>"
        + ("<td>$</td><td>" if split else "<td colspan=2>")
        + wrapper.format(f"{amount:,}")
        for index, (amount, wrapper, split) in enumerate(rows)
    )
    found = values(page(f"<table><tr><td><td colspan=2>2024{body}</table>"))
    assert [(value.column, value.text) for value in found] == [
        (("2024",), f"{'$' * split}{amount:,}") for amount, _, split in rows
    ]


def regions(south):
    page = f"<table><tr><th>Region<th>Sales<th>Cost<tr><td>North<td>120<td>11{south}<tr><td>East<td>55<td>33</table>"
    return {(*it.row, *it.column): it.text for it in values(read(page, "a.html")) if it.text != "n/a"}


@pytest.mark.parametrize("style", ["text-decoration:line-through", "visibility:hidden", "opacity:0"])
def test_an_unseen_row_or_cell_is_left_out_and_keeps_its_place(style):
    assert regions(f'<tr style="{style}"><td>South<td>340<td>22') == regions("")
    assert regions(f'<tr><td>South<td style="{style}">340<td>22') == regions("") | {("South", "Cost"): "22"}


def test_a_faint_row_is_read():
    assert regions('<tr style="opacity:0.6"><td>South<td>340<td>22')["South", "Sales"] == "340"


def test_a_row_whose_label_is_struck_out_is_no_total():
    assert regions("<tr><td><s>South</s><td>340<td>22")["n/a", "Sales"] == "340"
