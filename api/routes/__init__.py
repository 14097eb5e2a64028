"""What each address does: look the thing up, call its rule, and answer with its export."""
