"""Turns a sensor's `fix` into a change that is right at one place, or says why there is none."""
