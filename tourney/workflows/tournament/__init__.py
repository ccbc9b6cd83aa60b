"""Playing a run: who takes part, and how it begins, goes on and follows from another."""
