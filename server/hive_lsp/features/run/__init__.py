"""`run`: an agent's task goes through the gates, and is repaired or escalated."""
