"""What box and server exchange, and how it is signed and checked. Nothing here does I/O."""
