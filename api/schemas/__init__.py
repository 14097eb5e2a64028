"""What the routes take and give. The specs check the values, so only their types are checked here."""
