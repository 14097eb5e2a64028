"""A conversation: sending, the prompt that goes out, the agent, and the page."""
