"""A branch: a paused copy of a fight's first rounds, which goes on by itself and shares no row with it."""
