"""What calls cost: holds, caps, credits and the pages that show them."""
