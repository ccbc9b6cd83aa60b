"""HTML in which any value is text unless it was made here."""

from html import escape

from tourney.ui.terminal.console import safe


class Html(str):
    __slots__ = ()


def join(*parts: object) -> Html:
    return Html(
        "".join(part if isinstance(part, Html) else escape(safe(str(part))) for part in parts)
    )


def tag(name: str, *children: object, **attributes: object) -> Html:
    """In an attribute's name, a last `_` is dropped and any other stands for `-`."""
    listed = "".join(
        f' {key.rstrip("_").replace("_", "-")}="{join(str(value))}"'
        for key, value in attributes.items()
    )
    return Html(
        f"<{name}{listed}>{join(*children)}</{name}>" + "\n" * (name in ("tr", "section", "g"))
    )
