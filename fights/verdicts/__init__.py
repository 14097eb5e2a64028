"""The one judge of a debate: as a referee with its cards, and on a panel."""
