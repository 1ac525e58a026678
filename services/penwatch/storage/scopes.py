"""The conditions that keep a list to a farm, to a pen, or to what a token holds."""

from typing import Any

from penwatch.caller import Caller
from penwatch.storage.records import under
from penwatch.storage.store import Tables


def within(db: Tables, parent_id: str) -> dict[str, Any]:
    """A misspelt id is an error, and not an empty list."""
    (db.pens if "/" in parent_id else db.farms).row(parent_id)
    return under(parent_id)


def visible(db: Tables, parent_id: str, caller: Caller) -> dict[str, Any]:
    """With no parent, all of the caller's farms."""
    if not parent_id:
        return {"farm_id": caller.farms}
    caller.require(parent_id)
    return within(db, parent_id)
