"""Arming, proving, testing and exporting sensors."""
