"""Scoring what was read against labels."""
