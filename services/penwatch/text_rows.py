"""Rows of numbers as people and spreadsheets save them."""

import re


def split_row(text: str) -> list[str]:
    """A comma is a decimal mark where something else separates the fields.

    An empty field is kept for the caller to refuse, and so are commas in a row that has points.
    """
    text = re.sub(r"^\s*#.*|\s#\s.*", "", text).replace('"', "").strip().rstrip(",; \t")
    if ";" in text or "\t" in text:
        fields = re.split(r" *[;\t] *", text)
    elif len(fields := text.split()) < 5 or ", " in text:
        return re.split(r" *, *| +", text) if text else []
    return fields if "." in text else [field.replace(",", ".") for field in fields]
