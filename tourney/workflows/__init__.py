"""What the commands do, with nothing printed: a tournament, check, submit, compare, verify, debug."""
