"""What stored history costs, and how soon a farm's is read: python history.py

Two hours of a simulated pen are recorded and judged. That day's rollups, and twenty episodes,
are then copied to every day of a year, for each of a farm's eight pens.
"""

import sys
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from statistics import median

from sqlalchemy import text

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))

from penwatch.client import Client
from penwatch.days import DAY_S, HOUR_S
from penwatch.pipeline.spool import shifted
from penwatch.storage.store import Store
from penwatch.trials.false_alerts import records_of
from penwatch.trials.scenarios import healthy_day
from penwatch.v1.common_pb2 import Run
from penwatch.v1.history_pb2 import STEP_DAY, STEP_HOUR, Period
from penwatch.v1.welfare_pb2 import RecordRequest
from serving import ADMIN, Serve
from stack.servers import Postgres
from yard import Yard, fight

ANIMALS, HOURS, PENS, DAYS, FIGHTS = 25, 2, [f"farm/pen{n}" for n in range(8)], 365, 20
TODAY_S = int(time.time() // DAY_S) * DAY_S
SIZES = {
    "sqlite": "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size",
    "postgresql": "SELECT pg_database_size(current_database())",
}


def size_bytes(store):
    with store.database.transaction(writing=False) as connection:
        return connection.scalar(text(SIZES[connection.dialect.name]))


def record(store, requests):
    """Gives the bytes that a whole day would take."""
    yard = Yard(store)
    for pen in PENS:
        yard.stock(f"{pen}/camera", "UTC", head_count=ANIMALS)
    before, yard.now_s = size_bytes(store), time.time()
    for request in map(RecordRequest.FromString, requests):
        request.run.MergeFrom(Run(id="a" * 32, camera_id=f"{PENS[0]}/camera", pen_id=PENS[0]))
        yard(shifted(request, TODAY_S - DAY_S))
    yard.judge()
    return (size_bytes(store) - before) * 24 / HOURS


def copy_to_a_year(store):
    with store.reading() as db:
        day, hours = (db.periods.select(step=step) for step in (STEP_DAY, STEP_HOUR))
    for pen in PENS:
        with store.writing() as db:
            for start_s in range(TODAY_S - DAYS * DAY_S, TODAY_S, DAY_S):
                slots = [(day[0], start_s)]
                slots += [(hours[hour % HOURS], start_s + hour * HOUR_S) for hour in range(24)]
                db.periods.put(*(moved(row, pen, at_s) for row, at_s in slots))
                for number in range(FIGHTS):
                    db.history(pen).put_episode("farm", "run", fight(start_s + 4000 * number))


def moved(row, pen, start_s):
    period = shifted(Period.FromString(row.body), start_s - row.start_s)
    period.pen_id = pen
    return {**row._mapping, "pen_id": pen, "start_s": start_s, "body": period.SerializeToString()}


def queries(client):
    month, year = ((TODAY_S - days * DAY_S, TODAY_S) for days in (31, DAYS))
    return {
        "A month of the farm's days": lambda: list(client.days("farm", *month)),
        "A year of them": lambda: list(client.days("farm", *year)),
        "A month of its hours, first page": lambda: next(client.hours("farm", *month)),
        "… all 5,952": lambda: list(client.hours("farm", *month)),
        "A month of its episodes, first page": lambda: next(client.episodes("farm", *month)),
        "… all 4,960": lambda: list(client.episodes("farm", *month)),
        "A month's heat map of a pen": lambda: client.heat_map(PENS[0], *month),
        "A year's": lambda: client.heat_map(PENS[0], *year),
    }


def median_ms(query):
    times = []
    for _ in range(7):
        started = time.perf_counter()
        query()
        times.append(1000 * (time.perf_counter() - started))
    return median(times)


def measured(folder, database, requests):
    server = Serve(*database, folder=folder)
    with Store(server.data, *database[1:2]) as store:
        day_bytes = record(store, requests)
        copy_to_a_year(store)
    with ExitStack() as stack:
        stack.callback(server.start().kill)
        client = stack.enter_context(Client(server.address, ADMIN))
        assert len(list(client.days("farm", TODAY_S - 31 * DAY_S, TODAY_S))) == 31 * len(PENS)
        times = {name: f"{median_ms(q):.0f} ms" for name, q in queries(client).items()}
    return {f"A camera-day of {ANIMALS} animals": f"{day_bytes / 1e6:.1f} MB"} | times


def main(folder):
    pen = replace(healthy_day(2, 0), animals=ANIMALS, seconds=HOURS * HOUR_S, first_feeding_s=600)
    requests = [request.SerializeToString() for request in records_of(pen)]
    with tempfile.TemporaryDirectory() as data, Postgres(Path(data)) as postgres:
        sides = [measured(folder, how, requests) for how in ((), ("--database", postgres.new()))]
    print("| | SQLite | PostgreSQL |\n|---|---|---|")
    for name in sides[0]:
        print(f"| {name} | {' | '.join(side[name] for side in sides)} |")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
