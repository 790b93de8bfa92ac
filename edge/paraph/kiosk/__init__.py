"""`paraph serve`: the pages of the box, and its HTTP interface."""
