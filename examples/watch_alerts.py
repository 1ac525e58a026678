"""Prints a farm's alerts as they open. PENWATCH_SERVER and PENWATCH_TOKEN say where and who."""

import sys

from penwatch.client import Client

with Client() as client:
    for event in client.watch_alerts(sys.argv[1]):
        for alert in event.notice.alerts:
            print(alert.pen_name, alert.summary, alert.snapshot.url, flush=True)
