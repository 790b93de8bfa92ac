"""Measuring the verifiers on folders of writers."""
