"""Cameras and scanners behind one interface. A driver's process imports this package, so it imports nothing."""
