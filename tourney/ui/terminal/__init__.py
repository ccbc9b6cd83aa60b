"""Boards, the viewer and tables. Bots' text reaches the terminal only through `console`."""
