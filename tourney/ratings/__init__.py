"""From records to a table: TrueSkill, intervals and verdicts."""
