"""`tourney serve`: a site at which entrants submit for themselves, and follow the ladder."""
