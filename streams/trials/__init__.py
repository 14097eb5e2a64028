"""Testing a connection by calling it. Each call is a reply like any other: held, capped and counted."""
