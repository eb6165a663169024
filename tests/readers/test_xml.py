"""XML keeps each figure with its record, or says that it cannot."""

import pytest
from reading import facts, prose, read

from boundary_gate import Source, SourceError

RECORDS = '<o id="A" qty="5"/><o id="B" qty="7"/>'
ORDERS = f"<orders>{RECORDS}</orders>"


@pytest.mark.parametrize(
    "text",
    [
        ORDERS,
        f"<!DOCTYPE orders>{ORDERS}",
        f'<?xml version="1.0"?>\n<!-- export -->\n<!DOCTYPE orders [<!ELEMENT orders ANY>]>\n{ORDERS}',
        f"<table>{RECORDS}</table>",
        f"Result: {ORDERS}\nDone.",
        f"Open orders\n```xml\n{ORDERS}\n```",
    ],
)
def test_each_record_keeps_its_figure(text):
    assert facts(text) == [("A, qty", "5"), ("B, qty", "7")]
    assert not Source.from_text(text).warnings


def test_entities_are_refused():
    with pytest.raises(SourceError, match="declares entities"):
        Source.from_text(f'<!DOCTYPE orders [<!ENTITY n "5">]>{ORDERS}')


def test_broken_xml_is_an_error_or_a_warning():
    with pytest.raises(SourceError, match="not valid XML"):
        read(ORDERS[:-4], "a.xml")
    assert "may be lost" in Source.from_text(ORDERS[:-4]).warnings[0]


def test_text_in_a_wrapper_and_tags_of_a_page_are_not_data():
    sentence = "The hall seats 240 people in all."
    assert read(f'<doc score="0.8">\n{sentence}\n</doc>', "a.txt").passages[-1].where.startswith("line")
    page = read(f'<img width="20"/>\n<img width="30"/>\n\n{sentence}', "a.md")
    assert sentence in prose(page)
    assert not page.tables + page.warnings


def test_a_folder_reads_its_xml_files(tmp_path):
    (tmp_path / "orders.xml").write_text(ORDERS)
    (tmp_path / "orders.dat").write_text(ORDERS)
    source = Source.from_file(tmp_path)
    assert [fact.value for fact in source.facts()] == [5, 7]
    assert len(source.warnings) == 1
