"""Find the mistakes that pass a small test and give wrong numbers on a cluster.

sample.py picks the input. lab.py runs the engine's stages on it under any schedule, and process.py
makes each task believe that it has a process of its own. The checks compare schedules, examine.py
shrinks the input on which two of them disagree, and report.py explains.
"""

from mrlab.diagnosis.examine import diagnose
from mrlab.diagnosis.report import Advice, Answer, Finding, Report

__all__ = ["Advice", "Answer", "Finding", "Report", "diagnose"]
