"""The MCP server: each tool decodes its arguments, calls one operation as an agent, and encodes the result."""
