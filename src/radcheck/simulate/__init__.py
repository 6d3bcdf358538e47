"""Seeded synthetic data. Nothing here describes a real patient."""
