"""The pages, pictures and diagrams in an answer, and the sandbox that they run in."""
