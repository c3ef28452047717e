"""Advice, the report's text and page, and how `diagnose` treats large, empty and failing input."""

import logging
import os
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from diagnosed import READINGS, TEXT, add, advice, examined, kinds, mean, report_on, temperatures, words

from mrlab import CombineTextInputFormat, InlineText, Job, Mapper, MRLabError, diagnose


def test_skew_and_idle_reducers():
    skewed = "the " * 200 + TEXT
    assert advice(skewed, mapper=words, reducer=add, reducers=2) == ["skew"]
    assert advice(skewed, mapper=words, combiner=add, reducer=add, reducers=2) == []
    assert advice("a b\n", mapper=words, reducer=add, reducers=3) == ["idle-reducers"]


@pytest.mark.parametrize("reducers", [1, 4])
def test_the_hot_key_of_the_whole_input_is_named(reducers):
    text = "".join(f"k{number}\n" for number in range(10_000)) + "hot\n" * 30_000
    report = report_on(text, mapper=words, reducer=add, reducers=reducers)
    assert report.sampled
    assert "'hot', has 30,000 of all 40,000 pairs" in report.advice[0]


def test_numbers_sorted_as_text():
    assert advice("9 10 11\n", mapper=words, reducer=add) == ["numbers-as-text"]
    assert advice("9 10\n", mapper=lambda offset, line: [(("a", n), 1) for n in line.split()]) == [
        "numbers-as-text"
    ]
    assert advice("09 10 11\n", mapper=words, reducer=add) == []
    assert advice("9 10 11\n", mapper=words, reducer=add, sort_key=int) == []


def test_many_small_files():
    files = {f"{number}.txt": TEXT for number in range(10)}
    assert advice(files, mapper=words, reducer=add) == ["small-files"]
    assert advice(files, mapper=words, reducer=add, input_format=CombineTextInputFormat()) == []


@pytest.mark.parametrize("count, reducers, expected", [(112, 1, 0), (113, 1, 1), (118, 0, 0), (119, 0, 1)])
def test_more_counters_than_hadoop_allows(count, reducers, expected):
    class Counting(Mapper):
        def map(self, offset, line):
            self.context.counter("lines", line).increment()

    text = "".join(f"line {number}\n" for number in range(count))
    report = report_on(text, mapper=Counting, reducers=reducers)
    assert [finding.kind for finding in report.findings] == ["counters"] * expected
    assert ("No findings" in str(report)) != expected


def test_the_text_explains_a_finding():
    report = report_on("a,1,1\na,2,2\na,3,6\n", mapper=temperatures, combiner=mean, reducer=mean)
    text = " ".join(str(report).split())
    for part in (
        "(6, 'a,2,2')",
        "('a', 3.0)",
        "('a', 2.5)",
        "Stage: combiner (mean, line",
        "zero, one or many",
    ):
        assert part in text
    assert report.findings[0].fix in text


def test_the_page_keeps_data_as_text_and_holds_no_paths(tmp_path):
    attack = "<img src=x onerror=alert(1)>"
    (tmp_path / "a&b.txt").write_text("".join(f"{attack},1,{n}\n" for n in (1, 2, 6)), "utf-8")
    html = examined(Job(mapper=temperatures, combiner=mean, reducer=mean), tmp_path)._repr_html_()
    page = BeautifulSoup(html, "html.parser")
    assert {tag.name for tag in page.find_all()} == {"div", "b", "pre"}
    assert f"('{attack}', 2.5)" in page.text
    assert "a&b.txt" in page.text
    assert tmp_path.name not in html


def test_the_report_is_the_same_in_every_process():
    code = (
        "from diagnosed import *; from mrlab import diagnose\n"
        "job = Job(mapper=temperatures, combiner=mean, reducer=mean, reducers=2,"
        " partitioner=lambda key, value, reducers: hash(key) % reducers)\n"
        "print(ascii(diagnose(job, InlineText('a,1,1\\nb,1,5\\na,2,2\\na,3,6\\n'))._repr_html_()))"
    )
    pages = {
        subprocess.check_output(
            [sys.executable, "-c", code],
            cwd=os.path.dirname(__file__),
            env={**os.environ, "PYTHONHASHSEED": seed},
        )
        for seed in "12"
    }
    assert len(pages) == 1
    assert b"2 findings" in pages.pop()


def test_the_learners_prints_are_silenced(capsys, caplog):
    def noisy(offset, line):
        print(line)
        print(line, file=sys.stderr)
        logging.warning(line)
        yield line, 1

    assert diagnose(Job(mapper=noisy), InlineText(TEXT)).findings == []
    print("back")
    assert (capsys.readouterr(), caplog.text) == (("back\n", ""), "")


def test_large_input_is_sampled_from_end_to_end():
    text = "a,1,1.000\n" * 25_000 + "b,1,1.000\nb,1,7.000\n" * 5_000
    report = report_on(text, mapper=temperatures, combiner=mean, reducer=mean)
    assert [finding.kind for finding in report.findings] == ["combiner-result"]
    assert report.sampled and report.checked <= 10_000 and "sample" in str(report)
    assert not report_on(READINGS).sampled


def test_a_bad_record_outside_the_sample_is_found():
    report = report_on("a,1,1\n" * 2_000 + "oops\n" + "a,1,1\n" * 50_000, mapper=temperatures, reducer=add)
    [finding] = report.findings
    assert (finding.kind, finding.stage) == ("error", "mapper")
    assert "oops" in str(finding)


def test_a_reducer_that_needs_records_outside_the_sample_is_not_blamed():
    def both_sides(key, values):
        one, other = values
        yield key, one + other

    text = "".join(f"{number % 25_001}\n" for number in range(50_002))
    report = report_on(text, mapper=words, reducer=both_sides)
    assert report.findings == []
    assert "was not checked" in " ".join(report.notes)


def test_a_slow_job_is_cut_short_and_the_report_says_so(monkeypatch):
    monkeypatch.setattr("mrlab.diagnosis.examine.TIME_LIMIT", 0)
    report = diagnose(Job(mapper=temperatures, combiner=mean, reducer=mean), InlineText(READINGS))
    assert "No findings" not in str(report)
    assert "left out" in " ".join(report.notes)


def test_a_failing_job_is_a_finding_with_the_record_at_fault():
    [finding] = report_on(READINGS + "oops\n" + READINGS, mapper=temperatures, reducer=add).findings
    assert (finding.kind, finding.stage) == ("error", "mapper")
    assert [line for _, line in finding.records] == ["oops"]

    def divide(word, counts):
        yield word, 1 / (sum(counts) - 2)

    [finding] = report_on(mapper=words, reducer=divide).findings
    assert (finding.kind, finding.stage) == ("error", "reducer")
    assert "ZeroDivisionError" in str(finding)


def test_empty_input_and_empty_map_output_are_sound():
    assert "no records" in str(report_on("", mapper=words, combiner=mean, reducer=add))
    assert kinds("\n\n", mapper=words, combiner=add, reducer=add, reducers=2) == []


def test_bad_arguments_are_errors(tmp_path):
    with pytest.raises(MRLabError, match="takes a Job"):
        diagnose(words, tmp_path)
    with pytest.raises(MRLabError, match="Input path does not exist"):
        diagnose(Job(), tmp_path / "missing")
