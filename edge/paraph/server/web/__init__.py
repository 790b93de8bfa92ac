"""The server's three faces: pages for people, an HTTP interface for programs, and sync for boxes."""
