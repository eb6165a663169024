"""`boundary-gate eval`."""

import json

import pytest

from boundary_gate.evaluation.metrics import is_right_fix

SOURCE = "| $ millions | 2024 | 2023 |\n|---|---|---|\n| Revenue | 842.6 | 768.3 |\n| Cost of sales | 547.7 | 514.8 |"


def case(name, text, figure, label, source="results.md", **more):
    claim = {"start": text.index(figure), "end": text.index(figure) + len(figure), "label": label, **more}
    return json.dumps(
        {"id": name, "sources": [source], "stages": [{"text": text, "clean": label == "T", "claims": [claim]}]}
    )


CASES = [
    case("right", "Revenue was $842.6 million in 2024.", "$842.6 million", "T"),
    case("wrong", "Revenue was $942.6 million in 2024.", "$942.6 million", "F", correct="$842.6 million"),
    case("mislabelled", "Cost of sales was $614.3 million in 2024.", "$614.3 million", "T"),
    case("beyond", "The moon is 384,400 km away.", "384,400 km", "U"),
]


@pytest.fixture
def folder(tmp_path):
    for name in ("cases", "sources"):
        (tmp_path / name).mkdir()
    (tmp_path / "sources" / "results.md").write_text(SOURCE)
    (tmp_path / "cases" / "mine.jsonl").write_text("\n".join(CASES))
    return tmp_path


def scored(cli, folder, *options):
    code, out, err = cli("eval", str(folder), "--format", "json", *options)
    return code, json.loads(out), err


def test_scores_rules_mistakes_and_the_sweep(cli, folder):
    code, found, _ = scored(cli, folder)
    scores = {name: (score["percent"], score["n"]) for name, score in found["suites"]["mine"].items()}
    assert (code, found["cases"]) == (0, 4)
    assert scores == {
        "confirmed": (50, 2), "false_alarm": (50, 2), "spoiled": (50, 2), "caught": (100, 1), "certified": (0, 1),
        "fixed": (100, 1), "bad_fix": (50, 2), "overreach": (0, 1), "clean_failed": (50, 2),
    }  # fmt: skip
    assert {"verdict": "refuted", "rule": "wrong-value", "n": 2, "wrong": 1} in found["rules"]
    assert {each["case"] for each in found["mistakes"]} == {"mislabelled"}
    caught = [scores["caught"]["percent"] for scores in found["sweep"].values()]
    assert (caught[0], caught) == (100, sorted(caught, reverse=True))


def test_the_text_lists_the_worst_mistakes_or_those_asked_for(cli, folder):
    _, out, _ = cli("eval", str(folder))
    assert "«$614.3 million»" in out
    assert "refute_at" in out
    assert "50.0 (2)" in out
    assert "«" not in cli("eval", str(folder), "--mistakes", "caught")[1]


def test_the_gates_options_apply(cli, folder):
    assert scored(cli, folder, "--tolerance", "0.2")[1]["all"]["caught"]["percent"] == 0
    code, _, err = cli("eval", str(folder), "--refute-at", "7")
    assert (code, err.count("refute_at")) == (2, 1)


def test_several_processes_give_the_same(cli, folder):
    (folder / "sources" / "copy.md").write_text(SOURCE)
    (folder / "cases" / "more.jsonl").write_text(CASES[1].replace("results.md", "copy.md"))
    assert scored(cli, folder, "--jobs", "2") == scored(cli, folder, "--jobs", "1")
    assert list(scored(cli, folder, "--suite", "more")[1]["suites"]) == ["more"]


def test_a_bad_record_is_named_and_the_rest_go_on(cli, folder):
    lost = case("lost", "Revenue was $5.", "$5", "T", source="missing.md")
    outside = CASES[0].replace('"end": 26', '"end": 260')
    (folder / "cases" / "mine.jsonl").write_bytes(
        "\ufeff".encode() + "\r\n".join([CASES[0], "{oops", lost, outside, "", CASES[1]]).encode()
    )
    code, found, err = scored(cli, folder)
    assert (code, found["cases"], len(found["problems"])) == (2, 2, 3)
    assert [words for words in ("line 2", "line 4", "case lost", "missing.md") if words not in err] == []


def test_a_folder_with_no_cases_or_no_such_suite(cli, folder):
    assert "has no cases" in cli("eval", str(folder / "sources"))[2]
    assert "Its suites are mine" in cli("eval", str(folder), "--suite", "yours")[2]


@pytest.mark.parametrize(
    "fix, right",
    [
        ("$0.84 billion", True),
        ("$843 million", True),
        ("$842.6 billion", False),
        ("-$842.6 million", False),
        ("€842.6 million", False),
    ],
)
def test_a_correction_is_right_at_its_own_precision(fix, right):
    assert is_right_fix(fix, "$942.6 million", "$842.6 million") is right
