"""One attempt at one call: the guarded HTTP client, retries and token counts."""
