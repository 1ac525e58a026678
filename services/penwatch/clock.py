"""Times as people read them."""


def clock(seconds: float) -> str:
    """3:07, or 1:03:07 from an hour up."""
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )
