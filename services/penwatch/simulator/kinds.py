"""The named choices of a simulated pen."""

from enum import StrEnum


class View(StrEnum):
    OVERHEAD = "overhead"
    CORNER = "corner"


class Light(StrEnum):
    DAY = "day"
    INFRARED = "infrared"


class Floor(StrEnum):
    STRAW = "straw"
    SLATS = "slats"
    CONCRETE = "concrete"
    EARTH = "earth"
    GRASS = "grass"


class Feeding(StrEnum):
    TIMED = "timed"
    AD_LIB = "ad-lib"


class Illness(StrEnum):
    LAME = "lame"
    DULL = "dull"
    RESTLESS = "restless"
    DOWNED = "downed"
