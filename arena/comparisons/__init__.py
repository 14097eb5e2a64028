"""One prompt in several columns, and the pick among them."""
