"""Tokens and /api/v1/. Its schemas and routes only translate: every rule belongs to an app below."""
