"""Boards, the viewer, tables and reports. Bots' text is made safe to show in `console`."""
