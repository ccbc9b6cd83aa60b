"""The bots that ship with tourney. How they play a game is in that game's own `house.py`.

A run copies this folder, with those files, and hosts it like any other entry. So the modules here
reach each other by relative imports.
"""
