"""Writes the test camera's video: six simulated sheep at a meal, two of which fight.

The meal lets a pen be scored after four minutes, where it would else take fifteen.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from penwatch.simulator.life import live
from penwatch.simulator.render import Renderer
from serving import QUARREL
from support import encode

renderer = Renderer(live(replace(QUARREL, seed=2, seconds=80, first_feeding_s=1)))
times_s, out = np.arange(400) / 10, Path(sys.argv[1])
pictures = [renderer.shot(20 + time_s).pixels for time_s in times_s]
encode(out.with_stem("draft"), pictures, times_s).rename(out)
