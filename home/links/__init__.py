"""Private links to a fight, a chat or a prompt set: making and revoking one, and what its visitors get."""
