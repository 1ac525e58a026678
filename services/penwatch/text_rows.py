"""Rows of numbers as people and spreadsheets save them."""

import re


def split_row(text: str) -> list[str]:
    """A comma is a decimal mark where something else separates the fields."""
    text = text.partition("#")[0].replace('"', "")
    fields = text.replace(";", " ").split()
    if len(fields) >= 5 and not any(field.endswith(",") for field in fields):
        return [field.replace(",", ".") for field in fields]
    return re.findall(r"[^\s,;]+", text)
