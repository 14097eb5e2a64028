"""The command line and the MCP server. They reach a site only through its API."""
