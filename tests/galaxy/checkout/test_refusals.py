"""A form refuses what must fail, before any job starts."""

import json

import bioblend
import pytest

from harness.history import History

WINDOWS = {"source|measure": "windows", "source|genome|origin": "cached", "source|genome|build": "simulated"}
# The tool, its inputs with numbers for datasets, the field at fault, and words of the message.
MISTAKES = {
    "a change of 30": (
        "diff",
        {"design|control": [0], "design|treatment": [1], "min_difference": 30},
        "min_difference",
        "0.3",
    ),
    "a change of 30 in dmp": (
        "dmp",
        {"design|control": [0], "design|treatment": [1], "models": [2], "tv_cut": 30},
        "tv_cut",
        "0.3",
    ),
    "a rate of 5": ("diff", {"design|control": [0], "design|treatment": [1], "fdr": 5}, "fdr", "0.05 for 5%"),
    "a window of 100": ("cpgoe", WINDOWS | {"source|window": 100}, "source|window", "200 or more"),
    "a long step": ("cpgoe", WINDOWS | {"source|step": 2000}, "source|step", "1000 or less"),
    "two tracks": ("cpgoe", WINDOWS | {"context": ["CpG", "CpA"]}, "context", "one context"),
    "uneven bins": (
        "matrix",
        {"calls": [0], "annotation": [1], "flank": 150, "bin_size": 20},
        "bin_size",
        "as 15 does",
    ),
    "uneven bins in profile": (
        "profile",
        {"design|calls": [0], "annotation": [1], "bin_size": 300},
        "bin_size",
        "as 250 does",
    ),
    "its own reference": ("divergence", {"reference": [0, 1], "sample": [1]}, "sample", "'sample 1' is also chosen"),
    "in both groups": (
        "diff",
        {"design|control": [0, 1], "design|treatment": [1, 2]},
        "design|treatment",
        "also chosen",
    ),
    "no treatment": ("diff", {"design|control": [0]}, "design|treatment", "at least 1"),
    "uneven pairs": (
        "diff",
        {"design|control": [0], "design|treatment": [1, 2], "design|paired": True},
        "design|treatment",
        "as many",
    ),
    "one condition": ("compare", {"conditions|control": [0]}, "matrix", "both"),
    "merged CHH": (
        "levels",
        {"design|calls": [0], "context": "CHH", "reading|merge_strands": True},
        "reading|merge_strands",
        "partner",
    ),
    "a line break": ("kde", {"ratios": [0], "column": "a\nb"}, "column", "letters, digits"),
}


@pytest.fixture(scope="module")
def history(account):
    return History(account, "refusals")


@pytest.fixture(scope="module")
def datasets(history, test_data):
    return history.link_all([(f"sample {number}", test_data / "control1.cov") for number in range(3)], "tabular")


def refusal(history, tool, inputs):
    with pytest.raises(bioblend.ConnectionError) as refused:
        history.run(f"cpgkit_{tool}", inputs)
    return json.loads(refused.value.body)["err_data"]


@pytest.mark.parametrize("mistake", MISTAKES)
def test_the_form_refuses(history, datasets, mistake):
    tool, inputs, field, words = MISTAKES[mistake]
    chosen = {
        name: {"values": [datasets[number] for number in value]}
        for name, value in inputs.items()
        if isinstance(value, list) and isinstance(value[0], int)
    }
    errors = refusal(history, tool, inputs | chosen)
    assert list(errors) == [field]
    assert words in errors[field]


def test_a_sample_within_the_references_collection_is_refused(history, datasets):
    reference = history.collect({"a": datasets[0], "b": datasets[1]})
    samples = {"batch": True, "values": [history.collect({"b": datasets[1], "c": datasets[2]})]}
    assert "also chosen" in refusal(history, "divergence", {"reference": reference, "sample": samples})["sample"]


def test_a_conclusion_that_galaxy_filled_in_is_refused(history, datasets):
    conclusion = history.run("cpgkit_levels", {"design|calls": datasets[0]})["conclusion"]
    errors = refusal(history, "profile", {"design|calls": datasets[0], "annotation": conclusion})
    assert "is for reading" in errors["annotation"]
