"""What a referee is asked, and how its answers become cards."""
