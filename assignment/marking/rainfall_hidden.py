"""The hidden cases and the model answers. This folder is never handed out."""

from random import Random

from rainfall_examples import STATIONS, count_days, run_job, share_out

from mrlab import HashPartitioner, Job
from mrlab.course import Write


def readings(lines, seed):
    chance = Random(seed)
    return "".join(
        f"{chance.choice(STATIONS[6:])},{day},{chance.choice([0, chance.randint(1, 120)])}\n"
        for day in range(1, lines + 1)
    )


CLEAN = [{"text": readings(10 * seed, seed)} for seed in range(1, 4)]


def model_mapper(offset, line):
    station, _, millimetres = line.split(",")
    if millimetres and int(millimetres) > 0:
        yield station, 1


def model_reading(offset, line):
    station, _, millimetres = line.split(",")
    if millimetres:
        yield station, (int(millimetres), int(millimetres))


def model_extremes(station, pairs):
    lows, highs = zip(*pairs)
    yield station, (min(lows), max(highs))


def model_difference(station, pairs):
    for _, (low, high) in model_extremes(station, pairs):
        yield station, high - low


def model_partitioner(key, value, reducers):
    return HashPartitioner()(key[0], value, reducers)


CASES = [*CLEAN, {"text": "La Paz,1,\nLa Paz,2,10\nLa Paz,3,9\nLima,1,\n"}]

wet_days = Write(model=model_mapper, cases=CASES, run=count_days)

spread = Write(
    model=Job(mapper=model_reading, combiner=model_extremes, reducer=model_difference),
    cases=CASES,
    run=run_job,
)

by_station = Write(
    model=model_partitioner,
    cases=[{"keys": [(f"{name} {n}", day) for name in STATIONS for n in (1, 2) for day in (1, 15, 30)]}],
    run=share_out,
    shrink=False,  # A few stations may fall to one reducer by chance.
)
