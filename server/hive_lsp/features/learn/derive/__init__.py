"""From a before and an after, to a sensor."""
