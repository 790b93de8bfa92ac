"""Enrolment, the writer model, and verdicts."""
