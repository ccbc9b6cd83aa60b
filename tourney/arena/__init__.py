"""From entrants to records: the schedule, the referee, and the running of batches."""
