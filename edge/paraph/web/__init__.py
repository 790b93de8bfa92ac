"""What the pages of box and server share."""
