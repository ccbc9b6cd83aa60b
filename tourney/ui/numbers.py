"""Numbers as people read them."""


def percent(share: float) -> str:
    return f"{100 * share:.1f}%"


def span(interval: tuple[float, float]) -> str:
    return f"{100 * interval[0]:.1f}-{100 * interval[1]:.1f}%"


def duration(seconds: float) -> str:
    if seconds < 0.01:
        return f"{1000 * seconds:.2f} ms" if seconds >= 1e-5 else "<0.01 ms"
    if seconds < 1:
        return f"{1000 * seconds:.0f} ms"
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.3g} s"


def disk(size: float) -> str:
    for unit in ("kB", "MB", "GB"):
        size /= 1000
        if size < 1000:
            return f"{size:.3g} {unit}" if size < 999 else f"1,000 {unit}"
    return f"{size / 1000:,.1f} TB"
