"""Scraps: a small trick-taking game, as a plugin for tourney."""
