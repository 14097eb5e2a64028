"""Writing the memo, "What survived", and the owner's changes to it. `fights.display.memo` shows it."""
