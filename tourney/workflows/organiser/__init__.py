"""For the organiser of a contest: taking entries in, and giving feedback and grades back."""
