"""How fast this machine is, on generated handwriting. The timed process imports this, so it imports nothing."""
