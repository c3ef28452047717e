"""Is a learner's code right? The exercises and `diagnose` both ask here.

apart.py runs the code in a process of its own, within limits. There, bench.py runs a job on the real engine
under one schedule (schedule.py), and checks.py lists the schedules that must agree. shrink.py looks for a
smaller input on which they do not, and cards.py shows it.
"""

from mrlab.judge.apart import Outcome, apart
from mrlab.judge.bench import Bench
from mrlab.judge.checks import Difference, differences

__all__ = ["Bench", "Difference", "Outcome", "apart", "differences"]
