"""The steps of `init`, and the plan that they add to."""
