"""What runs in a camera's own process, which counts towards the box's memory and so imports little.

A request is one byte. The reply is a header of JSON, {"ready"} once the camera is open, and then another:
either {"fault", "detail"}, or {"mode", "order", "size", "length"} followed by the pixels.
"""

CAPTURE, VIEW = b"c", b"v"
HEADER_BYTES = 4096
