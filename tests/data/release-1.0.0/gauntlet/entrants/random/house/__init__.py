"""The bots that ship with tourney.

They use only the public API and each other, by relative imports: a run copies and hosts this
folder like any other entry.
"""
