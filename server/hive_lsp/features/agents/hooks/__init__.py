"""The hooks of coding agents: decode a payload, call an operation, and answer in the same dialect."""
