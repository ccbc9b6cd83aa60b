"""Four well-known games, each of another kind. Each has a folder, for its optional files."""
