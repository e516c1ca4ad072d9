"""Text for people that several features share: terminal output and hover cards."""
