"""From a record to its moves, its frames and its story in plain text."""
