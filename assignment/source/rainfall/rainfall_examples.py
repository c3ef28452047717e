"""The examples that students can try. They see this file, so it holds results and no model answer."""

from mrlab import Job
from mrlab.course import Write, run_on


def add(station, amounts):
    yield station, sum(amounts)


def count_days(mapper, text):
    return run_on(Job(mapper=mapper, reducer=add), text).records()


def run_job(job, text):
    run = run_on(job.replace(reducers=2), text)
    return {"output": sorted(run.records()), "records shuffled": run.counters["REDUCE_INPUT_RECORDS"]}


def share_out(partitioner, keys):
    """Whether the readings of one station all reach one reducer, and whether more than one reducer is used."""
    run = run_on(Job(partitioner=partitioner, reducers=3), [(key, None) for key in keys])
    parts = [{line.split("\t")[0] for line in part.read_text("utf-8").splitlines()} for part in run.parts]
    return {
        "stations in several parts": sorted(
            {one for one, _ in keys if sum(one in part for part in parts) > 1}
        ),
        "several reducers have work": sum(map(bool, parts)) > 1,
    }


wet_days = Write(
    cases=[{"text": "Oslo,1,4\nLima,1,2\nOslo,2,0\nOslo,3,7\n"}],
    expected=[[("Lima", 1), ("Oslo", 2)]],
    run=count_days,
)

spread = Write(
    cases=[{"text": "Oslo,1,4\nLima,1,2\nOslo,2,1\nOslo,3,7\n"}],
    expected=[{"output": [("Lima", 0), ("Oslo", 6)], "records shuffled": 2}],
    run=run_job,
)

STATIONS = [
    "Oslo",
    "Lima",
    "Rome",
    "Bern",
    "Cairo",
    "Quito",
    "Accra",
    "Hanoi",
    "北京",
    "广州",
    "成都",
    "哈尔滨",
]

by_station = Write(
    cases=[{"keys": [(station, day) for station in STATIONS for day in (1, 2)]}],
    expected=[{"stations in several parts": [], "several reducers have work": True}],
    run=share_out,
)
