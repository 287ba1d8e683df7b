import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import pytest
from commandline import VERIF, doubling, program, times, write_pair

from verif.batch.pairs import Pair, Side
from verif.batch.records import Record
from verif.cli.main import main
from verif.core.verdict import Counterexample, Verdict
from verif.report.github import annotation
from verif.report.jsonl import read_log, record_line
from verif.report.junit import JUnit
from verif.report.page import Page
from verif.report.sarif import Sarif
from verif.report.text import describe_record

MARKUP = '</pre><img id="injected">]]>&"%0A\n::error::x\x1b[2J'
PAIR = Pair(Side("a, b.mlir", doubling().encode()), Side("c d.mlir", (times(3) + f"// {MARKUP}").encode()))
EXAMPLE = Counterexample(
    inputs=[
        {"shape": [2, 2], "values": [1.5, "nan", 0, 4]},
        {"shape": [5000, 9], "default": 0, "at": [[[4097, 3], 7]]},
        -1,
    ],
    names=["%a", "%b", "%p"],
    output="result 0",
    element=[1, 0],
    shape=[2, 2],
    before="2",
    after="3",
)
PROVED = Verdict("proved", *PAIR.names, "f", assumes=("%p >= 0",))
REFUTED = replace(
    PROVED,
    verdict="refuted",
    kind="value",
    reason="c d.mlir:3:8: it differs",
    location="c d.mlir:3:8",
    assumes=(),
    counterexample=EXAMPLE,
    valid_if="%p < 2",
)
UNKNOWN = replace(PROVED, verdict="unknown", function=MARKUP, reason=MARKUP)
RECORDS = [Record(verdict, PAIR) for verdict in (PROVED, REFUTED, UNKNOWN, replace(UNKNOWN, verdict="error"))]


def written(kind, path):
    document = kind(str(path))
    for record in RECORDS:
        document.add(record, "allowed" if record.verdict.unknown else None)
    document.close()
    return path


def test_text():
    assert describe_record(RECORDS[0]) == "proved  @f  a, b.mlir -> c d.mlir\n  assumes: %p >= 0"
    assert describe_record(RECORDS[1]).split("\n") == [
        "refuted (value)  @f  a, b.mlir -> c d.mlir",
        "  c d.mlir:3:8: it differs",
        "      3 | %r = arith.muli %a, %k : i32",
        "  input:",
        "    %a = shape 2x2, [1.5, nan, 0, 4]",
        "    %b = shape 5000x9, 7 at [4097, 3], 0 elsewhere",
        "    %p = -1",
        "  result 0 at [1, 0]:",
        "    before: 2",
        "    after:  3",
        "  valid if: %p < 2",
    ]
    assert not any(part in describe_record(RECORDS[2]) for part in ("\x1b", "\n::"))


def test_a_wrong_layer_is_shown_with_its_own_input(tmp_path, capsys):
    name = "the result of " + "a/long/path/" * 20
    layer = replace(REFUTED, verdict="unknown", kind=None, counterexample=replace(EXAMPLE, inputs=[7], names=[name]))
    assert f"  input of that layer:\n    {name} = 7\n" in describe_record(Record(layer, PAIR))
    assert main(["run", "a.mlir", "--inputs", record_line(Record(layer, PAIR))]) == 2
    assert "an input of one layer" in capsys.readouterr().err


@pytest.mark.parametrize("damage", [{"reason": 5}, {"seconds": "x"}, {"counterexample": {"inputs": [{"a": 1}]}}])
def test_a_log_line_with_a_field_of_another_type_is_an_error(tmp_path, damage):
    (path := tmp_path / "a.jsonl").write_text(json.dumps(json.loads(record_line(RECORDS[1])) | damage))
    assert [record.verdict.verdict for record in read_log(str(path))] == ["error"]


def test_a_log_reads_back_and_a_damaged_line_is_an_error(tmp_path):
    future = record_line(RECORDS[0]).replace('"format": 1', '"format": 2')
    (log := tmp_path / "log.jsonl").write_text("\r\n".join([*map(record_line, RECORDS), future, '{"verdict": "pro']))
    *same, newer, cut = (record.verdict for record in read_log(str(log)))
    assert same == [record.verdict for record in RECORDS]
    assert (newer.verdict, cut.verdict) == ("error", "error")
    assert "format 2" in newer.reason
    assert cut.reason.startswith(f"{log}:6: ")


@pytest.mark.parametrize("damage", [{"values": 5}, {"at": 5}, {"at": [[5, 1]]}, {"at": [5]}, {"shape": ["x"]}])
def test_a_logged_tensor_of_the_wrong_form_is_an_error(tmp_path, damage):
    line = json.loads(record_line(RECORDS[1]))
    line["counterexample"]["inputs"][0] = {"shape": [1]} | damage
    (log := tmp_path / "log.jsonl").write_text(json.dumps(line))
    assert [record.verdict.verdict for record in read_log(str(log))] == ["error"]


def test_junit(tmp_path):
    suite = ElementTree.parse(written(JUnit, tmp_path / "tests.xml")).find("testsuite")
    assert [suite.get(key) for key in ("tests", "failures", "errors", "skipped")] == ["4", "1", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [[], ["failure"], ["skipped"], ["error"]]
    assert '<img id="injected">' in suite[3][0].text


def test_a_report_to_standard_output_keeps_the_log_that_it_goes_to(tmp_path):
    (log := tmp_path / "log").write_text("earlier\n")
    with log.open("a") as stream:
        subprocess.run([*VERIF, "check", *write_pair(tmp_path, "a", times(2)), "--junit", "/dev/stdout"], stdout=stream)
    assert [line.split()[0] for line in log.read_text().splitlines()[:3]] == ["earlier", "proved", "<?xml"]


def test_sarif(tmp_path):
    (run,) = json.loads(written(Sarif, tmp_path / "findings.sarif").read_text())["runs"]
    found = [(result["ruleId"], result["level"]) for result in run["results"]]
    assert found == [("value", "error"), ("unknown", "note"), ("error", "error")]
    assert run["results"][0]["locations"][0]["physicalLocation"] == {
        "artifactLocation": {"uri": "c%20d.mlir"},
        "region": {"startLine": 3, "startColumn": 8},
    }


def test_sarif_follows_its_schema(tmp_path):
    jsonschema = pytest.importorskip("jsonschema")
    schema = os.environ.get("VERIF_SARIF_SCHEMA") or pytest.skip("VERIF_SARIF_SCHEMA names no SARIF 2.1.0 schema")
    validator = jsonschema.Draft4Validator(json.loads(Path(schema).read_bytes()))
    report = json.loads(written(Sarif, tmp_path / "findings.sarif").read_text())
    assert list(validator.iter_errors(report)) == []
    assert not validator.is_valid(report | {"version": "1"})


def test_an_annotation_is_one_line():
    assert annotation(RECORDS[1], None).startswith("::error file=c d.mlir,line=3,col=8,title=verif%3A refuted::refuted")
    line = annotation(Record(UNKNOWN, Pair(PAIR.before)), None)
    assert line.startswith("::warning file=a%2C b.mlir,line=1,")
    assert ("\n" in line, "%250A" in line) == (False, True)


@pytest.fixture
def browser(tmp_path):
    webdriver = pytest.importorskip("selenium.webdriver")
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    flags = ["headless", "disable-gpu", "disable-quic", "no-first-run", "disable-background-networking", "disable-sync"]
    flags += ["disable-component-update", "window-size=1400,1000", "host-resolver-rules=MAP * ~NOTFOUND"]
    for flag in [*flags, f"user-data-dir={tmp_path}/profile", *["no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(f"--{flag}")
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


def test_the_page_in_a_browser(browser, tmp_path):
    browser.get(written(Page, tmp_path / "page.html").as_uri())

    def find(selector):
        return browser.find_elements("css selector", selector)

    assert browser.title == "verif: 1 proved, 1 refuted, 1 unknown, 1 error"
    left, right = (side.rect for side in find(".refuted pre"))
    assert (left["y"], left["x"] + left["width"] <= right["x"]) == (right["y"], True)
    assert [mark.text.strip() for mark in find(".refuted mark")] == ["%r = arith.muli %a, %k : i32"]
    assert [cell.text for cell in find(".refuted td.fault")] == ["2", "3"]
    assert [cell.text for cell in find(".refuted table")[0].find_elements("tag name", "td")] == ["1.5", "nan", "0", "4"]
    assert "4097 0 0 0 7" in find(".refuted table")[1].text
    assert find("img, script, link") == []
    assert '<img id="injected">' in find(".unknown summary")[0].text
    find("#proved")[0].click()
    assert not find(".proved")[0].is_displayed()
