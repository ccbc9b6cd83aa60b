"""Numbers as people read them."""


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def span(interval: tuple[float, float]) -> str:
    return f"{100 * interval[0]:.1f}-{100 * interval[1]:.1f}%"


def disk(size: float) -> str:
    for unit in ("kB", "MB", "GB"):
        size /= 1000
        if size < 1000:
            return f"{size:.3g} {unit}" if size < 999 else f"1,000 {unit}"
    return f"{size / 1000:,.1f} TB"
