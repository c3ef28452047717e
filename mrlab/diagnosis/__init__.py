"""Find the mistakes that pass a small test and give wrong numbers on a cluster.

sample.py picks the input. examine.py puts it to the judge's checks, and to those of key_checks.py, which ask
what more reducers would do. explain.py shrinks the input that shows a fault, and report.py tells of it.
"""

from mrlab.diagnosis.examine import diagnose
from mrlab.diagnosis.report import Advice, Answer, Finding, Report

__all__ = ["Advice", "Answer", "Finding", "Report", "diagnose"]
