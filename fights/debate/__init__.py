"""The round loop, what fighters are asked, and what an owner can do meanwhile."""
