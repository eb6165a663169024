from concurrent.futures import ThreadPoolExecutor

import pytest
from pdfs import PICTURE, Text, bold, build, prose, rows

from boundary_gate.model.errors import LimitError, SourceError
from boundary_gate.sources.readers.pdf import read_pdf

HELLO = prose(50, 100, "Sales were $5 million in the year.")
LEFT = ["Sales of the garden range came to a total", "of $14 million in the year, which was more", "than the plan."]
RIGHT = ["Costs of the same range came to a total", "of $9 million in the year, which was less", "than we had feared."]


def read(*pages):
    return read_pdf(build(*pages), "t.pdf", max_pages=20)


def texts(*pages):
    return [passage.text for passage in read(*pages).passages]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"%PDF-1.7 and then nothing of use", "damaged"),
        (build(HELLO, password="secret"), "encrypted"),
        (build([PICTURE], [PICTURE]), "image-only"),
        (build([]), "empty"),
    ],
    ids=["no bytes", "damaged", "encrypted", "scan", "blank"],
)
def test_an_unreadable_file_names_itself_and_the_cause(data, cause):
    with pytest.raises(SourceError, match=f"report.pdf.*{cause}"):
        read_pdf(data, "report.pdf", max_pages=5)


def test_the_page_limit_says_how_to_raise_it():
    data = build(HELLO, HELLO, HELLO)
    with pytest.raises(LimitError, match=r"long.pdf has 3 pages.*limit of 2.*Limits\(max_pages=3\)"):
        read_pdf(data, "long.pdf", max_pages=2)
    assert read_pdf(data, "long.pdf", max_pages=3).passages


def test_a_scanned_page_gives_a_warning_and_a_blank_one_does_not():
    (warning,) = read(HELLO, [], [PICTURE]).warnings
    assert "Page 3 of t.pdf" in warning
    assert "image-only" in warning


def test_many_threads_get_the_same_document():
    data = build([*HELLO, *rows(200, "| 2024 | 2023", "Sales | 5 | 4")])
    with ThreadPoolExecutor(8) as pool:
        documents = set(pool.map(lambda _: read_pdf(data, "t.pdf", max_pages=1), range(40)))
    assert len(documents) == 1
    assert documents.pop().tables


def test_the_opening_keeps_its_line_breaks():
    assert read([bold(50, 60, "Harrow Tools plc"), *HELLO]).opening.startswith("Harrow Tools plc\nSales were")


def test_lines_join_into_paragraphs():
    assert texts([*prose(50, 100, *LEFT), *prose(50, 150, *RIGHT)]) == [" ".join(LEFT), " ".join(RIGHT)]


@pytest.mark.parametrize("order", [lambda text: text.x, lambda text: text.y], ids=["by column", "by line"])
def test_two_columns_are_read_in_turn(order):
    page = sorted([*prose(50, 100, *LEFT), *prose(320, 100, *RIGHT)], key=order)
    assert texts(page) == [" ".join(LEFT), " ".join(RIGHT)]


def test_a_table_beside_prose_takes_none_of_it():
    table = [Text(500, 100, "2024", "right"), Text(550, 100, "2023", "right")]
    for y, label in [(112, "Sales of garden tools and parts"), (124, "Sales of kitchen tools and parts")]:
        table += [Text(320, y, label), Text(500, y, "14", "right"), Text(550, y, "12", "right")]
    document = read([*prose(50, 100, *LEFT), *table])
    assert [passage.text for passage in document.passages] == [" ".join(LEFT)]
    assert document.tables[0].rows[0].labels == ("Sales of garden tools and parts",)


def test_a_sentence_cut_by_a_page_break_is_mended():
    start = "In the year that has just ended, sales of the garden range rose to"
    passages = read(prose(50, 700, start), prose(50, 60, "$14 million. Costs were $9 million.")).passages
    assert [(passage.page, passage.text) for passage in passages] == [
        (1, f"{start} $14 million."),
        (2, "Costs were $9 million."),
    ]


def test_a_raised_mark_does_not_fuse_onto_a_figure_in_prose():
    page = [Text(50, 100, "The staff then numbered 450", mark="2"), Text(50, 140, "The floor is 90 m", mark="2")]
    assert texts(page) == ["The staff then numbered 450", "The floor is 90 m2"]


def test_headings_nest_by_size_and_end_at_the_next_of_their_size():
    page = []
    for y, title, size in [(60, "Garden Tools", 14), (140, "Sales", 11), (220, "Kitchen Tools", 14)]:
        page += [bold(50, y, title, size), *prose(50, y + 25, "It came to $5 million.")]
    assert [passage.headings for passage in read(page).passages] == [
        ("Garden Tools",),
        ("Garden Tools", "Sales"),
        ("Kitchen Tools",),
    ]


def test_a_recurring_heading_stands_under_one_in_the_same_style():
    pages = [
        [
            bold(50, 100, name),
            *prose(50, 125, f"{name} is a unit."),
            bold(50, 160, "Results"),
            *rows(190, "Sales | 5 | 4"),
        ]
        for name in ("Garden", "Kitchen", "Garage")
    ]
    for page in pages:
        page += [Text(50, 300 + 30 * number, f"Remark {number} on {page[0].text}.") for number in range(4)]
    assert [table.headings for table in read(*pages).tables][1] == ("Kitchen", "Results")


def test_a_table_of_several_units_is_not_under_the_last_of_them():
    page = [
        *[bold(50, 60, "Garden"), *prose(50, 80, "It sells spades.")],
        *[bold(50, 110, "Kitchen"), *prose(50, 130, "It sells pans.")],
        *rows(170, "| 2024 | 2023", "Garden | 5 | 4", "Kitchen | 3 | 2"),
    ]
    assert read(page).tables[0].headings == ()


def test_running_headers_and_page_numbers_are_dropped():
    pages = [
        [bold(50, 30, "Table of Contents"), *prose(50, 100, f"We sold {word} spades."), Text(300, 760, str(number))]
        for number, word in enumerate(["ten", "six"], 1)
    ]
    assert [(passage.text, passage.headings) for passage in read(*pages).passages] == [
        ("We sold ten spades.", ()),
        ("We sold six spades.", ()),
    ]
