"""Web pages. Each is one file that fetches nothing, made from the Jinja2 templates beside this."""

from tourney.ui.html.pages import is_a_report
from tourney.ui.html.standings import as_html

__all__ = ["as_html", "is_a_report"]
