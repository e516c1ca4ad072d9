"""`stats`: what the lessons have caught, what is left to pay down, and the page that shows it to a team."""
