import json

import numpy as np
import pytest

from paraph.evaluation.corpus import corpora_in
from paraph.evaluation.metrics import equal_error_rate
from paraph.evaluation.protocols import protocols_named
from paraph.evaluation.trials import Protocol, Reader, drawn
from paraph.methods.fcb2 import Fcb2
from paraph.methods.strokes import Strokes
from tests.support import generated_corpus, shared


@pytest.mark.parametrize(
    ("genuine", "impostors", "expected"),
    [([3, 4], [1, 2], 0), ([1, 2], [3, 4], 1), ([2, 4, 5, 6], [0, 1, 1.5, 3], 0.25), ([1, 1], [1, 1], 0.5)],
)
def test_equal_error_rate_of_worked_examples(genuine, impostors, expected):
    assert equal_error_rate(np.array(genuine), np.array(impostors)) == pytest.approx(expected)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    folder = generated_corpus(tmp_path_factory.mktemp("corpus") / "<mine>", writers=3, genuine=7, forged=6)
    (folder / "few" / "genuine").mkdir(parents=True)
    (folder / "0" / "genuine" / "broken.png").write_bytes(b"?")
    return folder


def evaluated(run, *arguments):
    result = run("evaluate", *arguments, "--json")
    assert result.exit_code == 0, result.stderr
    return json.loads(result.stdout)["results"]


def test_figures_follow_the_seed_and_not_the_number_of_cores(run, corpus):
    arguments = corpus, "--references", 3, "--repeats", 2, "--method", "fuzzy"
    (one,) = evaluated(run, *arguments, "--jobs", 1)
    assert [one] == evaluated(run, *arguments, "--jobs", 2)
    assert [one] != evaluated(run, *arguments, "--jobs", 1, "--seed", 1)
    assert (one["writers"], one["skipped_writers"]) == (3, ["few"])
    halves = one["false_rejects"]["mean"] + one["skilled_false_accepts"]["mean"]
    assert one["average_error"]["mean"] == pytest.approx(halves / 2, abs=0.01)
    assert sum(it["mean"] for it in one["decisions"]["standard"]["genuine"].values()) == pytest.approx(100, abs=0.01)


def test_the_report_has_its_charts_and_keeps_names_as_text(run, corpus, tmp_path):
    result = run("evaluate", corpus, "--references", 4, "--repeats", 1, "--jobs", 1, "--html", tmp_path / "report.html")
    report = (tmp_path / "report.html").read_text()
    assert "broken.png cannot be read" in result.stderr
    assert "<mine>" in result.stdout
    assert "<mine>" not in report
    assert report.count("<polyline") == 5
    assert "Worst writers" in report


def test_nothing_that_is_enrolled_is_questioned(corpus):
    writer, *others = corpora_in(corpus)["<mine>"]
    for protocol, counts in ((Protocol(Fcb2(), 5, 4), [2, 2]), (Protocol(Fcb2(), 5), [2, 6])):
        draw = drawn(protocol, writer, [it.genuine for it in others], Reader(), np.random.default_rng(0))
        enrolled = {*draw.references, *draw.negatives.forgeries, *draw.negatives.others}
        assert not enrolled & {it for group in draw.questioned.values() for it in group}
        assert [len(draw.questioned[kind]) for kind in ("genuine", "skilled")] == counts


def test_the_papers_protocols_are_there():
    def labels(name):
        return [protocol.label for protocol in protocols_named(name, Strokes(), 8)]

    assert labels("alaei") == [f"fuzzy, {count}" for count in (4, 5, 6, 8, 10, 12)]
    assert labels("barkoula") == ["fcb2, 5+5", "fcb2, 12+12"]
    assert len(set(labels("alaei-blocks"))) == len(set(labels("alaei-noise"))) == 9


def test_a_folder_that_will_not_do_says_why(run, corpus, tmp_path):
    assert "holds no writers" in run("evaluate", tmp_path).stderr
    assert "fewer --references" in run("evaluate", corpus, "--references", 12, "--jobs", 1).stderr


@pytest.mark.parametrize(
    ("arguments", "most"), [((), 2), (("--method", "fuzzy"), 30), (("--method", "fcb2", "--forgeries", 8), 8)]
)
def test_real_hindi_signatures_are_still_told_from_forgeries(run, arguments, most):
    (result,) = evaluated(run, shared("signatures/test/bhsig-hindi"), "--repeats", 1, "--jobs", 1, *arguments)
    assert result["eer"]["mean"] <= most
    assert result["decisions"]["standard"]["skilled"]["accept"]["mean"] <= 8
