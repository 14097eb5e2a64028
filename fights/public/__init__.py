"""Publishing a fight, finding it and voting on it."""
