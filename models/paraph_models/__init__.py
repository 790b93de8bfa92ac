"""The shipped `strokes` network, its calibration, and the recipe that makes them."""
