"""Markup, escapes and odd characters change nothing that a reader sees."""

import pytest

from boundary_gate import extract_claims
from boundary_gate.engine.corrections import write_correction
from boundary_gate.language.claims import has_unread_digits, read_figures


def read(text):
    return [
        (c.label.lower().replace("_", " "), float(c.value), c.period and c.period.year) for c in extract_claims(text)
    ]


def values(text):
    return [float(claim.value) for claim in extract_claims(text)]


@pytest.mark.parametrize(
    "text",
    [
        "Freight was **$41.5** million in 2022.",
        "Freight was _$41.5M_ in 2022.",
        "Freight was `$41.5 million` in 2022.",
        "<p>Freight was <strong class='up'>$41.5&nbsp;million</strong> in 2022.</p>",
        "Freight was [$41.5 million](https://example.com/a_(7)/9) in 2022.",
        "Freight was $41\\.5 million in 2022\\.",
        "Freight was \\$41.5 million in 2022.",
        "Fre\u00adight was $4\u20601.5\u00a0million in\u202f2022.",
        "Freight was ＄４１．５ million in ２０２２.",
        "Freight was $𝟰𝟭.𝟱 million in 2022.",
        "Freight was ~~$38 million~~ $41.5 million in 2022.",
        "Freight was <del>$38 million</del> $41.5 million in 2022.",
        "Freight was $41.5 million³ in 2022.",
        "Freight was $41.5 million<sup>12</sup> in 2022.",
        "Freight was $41.5 million【12:3†costs.pdf】 in 2022[^4] [2, 3] [doc 7].",
        "Freight was $41.5 million[1](https://example.com) in 2022.",
        "Freight was $41.5 million in 2022 (passage 14, similarity: 0.91).",
        "Costs follow.\\nFreight was $41.5 million in 2022.",
        "> Freight was $41.5\n> million in 2022.",
        "Freight\r\nwas $41.5 million\r\nin 2022.",
        "<h2>2022</h2><ul><li>Freight: $41.5M</li></ul>",
        "<table>\n<tr><th></th><th>2022</th></tr>\n<tr>\n<td>Freight</td>\n<td><b>$41.5M</b></td></tr></table>",
        "|| 2021 | 2022 |\n|--|--|\n| Freight || $41.5M |",
        "Item | 2022\nFreight | $41.5M",
        '```csv\nitem,2022\nFreight,"41,500,000"\n```',
        "<year>2022</year>\n<freight>$41.5M</freight>",
        '{"note": "Freight was **$41.5\\u00a0million** in 2022."}',
        '{"content": "## 2022\\n- Freight: $41.5M"}',
        'Here it is.\n{\n "year": 2022,\n "freight": 41500000\n}\nThanks.',
        "```yaml\nunit: USD millions\nfy2022:\n  freight: 41.5\n```",
        "costs:\n- name: freight\n  year: 2022\n  value: $41.5M",
        "```yml\nsummary: >\n  Freight was $41.5\n  million in 2022.\n```",
        "```yaml\ncosts: {freight: $41.5M, year: 2022}\n```",
        "```js\nconst days = 365; // Freight was $41.5 million in 2022.\nlog('# 12', 7);\n```",
        '```python\n"""Freight was $41.5 million in 2022."""\nrate = 7\n```',
        "~~~\nFreight was $41.5 million in 2022.\n~~~",
        "Freight was $41.5 million in 2022, by `top(5)`.",
    ],
)
def test_each_reads_as_the_plain_sentence(text):
    ((label, value, year),) = read(text)
    assert (label.removeprefix("value "), value, year) == ("freight", 41.5e6, 2022)
    assert extract_claims(text)[0].qualifier == "exact"


@pytest.mark.parametrize(
    "text, expected",
    [
        ("The drift was -**2.5%**.", [-2.5]),
        ("- **2.5%** was the drift.", [2.5]),
        ("Loss was <5 and gain >7.", [-5, 7]),
        ("The area is 14*25*31 = 10,850.", [14, 25, 31, 10850]),
        ("It holds 4 × 10<sup>3</sup> cells on 7 m<sup>2</sup>.", [4000, 7]),
        ("The price is $12<sup>50</sup>.", [12.5]),
        ("The median was 15 [12, 18].", [15, 12, 18]),
        ("The similarity of the twins was 0.91.", [0.91]),
        ('[{"chunk_id": 3, "score": 0.8, "text": "It has 41 beds."}, {"score": 0.7}]', [41, 0.7]),
        ("```\nimport math\nprint(17)\n```", []),
        ("```python\n{'beds': 41}\n```", [41]),
        ("How many beds are there?\n\n412.", [412]),
        ("<!-- It has 41 beds. -->", [41]),
        ("```yaml\nbeds: 41  # up from 38\n```", [41, 38]),
        ("".join(f"{'  ' * depth}- beds: {100 + depth}\n" for depth in range(30)), list(range(100, 130))),
        ("\\frac{" * 2000 + "417" + "}{2}" * 2000, None),
    ],
    ids=lambda value: str(value)[:40],
)
def test_what_is_left_to_read(text, expected):
    assert values(text) == expected if expected is not None else 417 in values(text)


@pytest.mark.parametrize(
    "text, target, expected",
    [
        ("Rent was **$4.5** million.", 6.5, "Rent was **$6.5** million."),
        ("Rent was $4\\.5 million\\.", 6.5, "Rent was $6\\.5 million\\."),
        ("Rent was $4\u200b1.5 million.", 62.5, "Rent was $62.5 million."),
        ("Rent was ＄４１．５ million.", 62.5, "Rent was ＄６２．５ million."),
        ("Rent was <b>$4</b>,100.", 6200, "Rent was <b>$6,200</b>."),
        ("Rent was $4.5\nmillion.", 6.5, "Rent was $6.5\nmillion."),
        ("The drift was -**2.5%**.", 2.5, "The drift was **2.5%**."),
        ("The drift was \\-2\\.5%\\.", 2.5, "The drift was 2\\.5%\\."),
        ("The drift was &minus;2.5%.", 2.5, "The drift was 2.5%."),
        (r"\[ \text{Rent} = \$4{,}100 \]", 6200, r"\[ \text{Rent} = \$6{,}200 \]"),
        ('{"note": "Rent was \\u20ac4,100."}', 6200, '{"note": "Rent was \\u20ac6,200."}'),
        ("costs:\n  rent: 950", 6200, "costs:\n  rent: 6200"),
    ],
)
def test_a_correction_lands_in_the_markup(text, target, expected):
    (figure,), _ = read_figures(text)
    written, _ = write_correction(figure, text, target, 0.05, None)
    assert text[: figure.start] + written + text[figure.end :] == expected


def test_cells_have_their_table_row_and_column():
    text = (
        "It has 9 sites.\n\n| Site | Beds (n = 70) | Staff |\n|-|-|-|\n| Ash | 30 | 12 |\n| Elm | 40 | 15 |\n\n"
        '```json\n[{"site": "Oak", "beds": 5, "staff": 6}, {"staff": 8, "site": "Yew", "beds": 7}]\n```\n'
        "```yaml\nsites:\n  - beds: 21\n  - beds: 22\ntotal: 43\n```"
    )
    assert {int(figure.quantity.number): figure.cell for figure in read_figures(text)[0]} == {
        9: None,
        70: None,
        30: (0, 0, 1),
        12: (0, 0, 2),
        40: (0, 1, 1),
        15: (0, 1, 2),
        5: (1, 0, 1),
        6: (1, 0, 2),
        7: (1, 1, 1),
        8: (1, 1, 2),
        21: (2, 0, 0),
        22: (2, 1, 0),
        43: None,
    }


@pytest.mark.parametrize("text", ["去年的运费是4150万元。", "運賃は41.5億円でした。", "The fare is 250zł."])
def test_digits_that_cannot_be_read(text):
    assert has_unread_digits(text)


@pytest.mark.parametrize(
    "text",
    [
        "Freight was $41.5 million.",
        "In 2022, on 5 March at 10:30am, see INC-4172, commit 41ab3f, v2.1 and [3].",
        "2022年3月5日，见第3章。",
        "It is the 21st release, in 1080p.",
        "```python\nx = 40 * y\n```",
    ],
)
def test_digits_that_are_read_or_are_names(text):
    assert not has_unread_digits(text)


def test_an_attribute_is_named_by_the_elements_around_it():
    text = '<segment name="Marine"><revenue amount="2760"/></segment>\n<total amount="4820"/>'
    assert ["Marine" in claim.label for claim in extract_claims(text)] == [True, False]
