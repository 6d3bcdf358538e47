"""Findings, verdicts and scores as text and as JSON."""
