"""The full screen, for a replay or for a person's own game.

Its modules import Textual, which is slow, so import one only if the terminal `is_interactive`.
"""
