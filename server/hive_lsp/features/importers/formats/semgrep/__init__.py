"""Translates Semgrep's rules into sensors."""
