"""The log: what is stored, how it is read, and how a record is played again."""
