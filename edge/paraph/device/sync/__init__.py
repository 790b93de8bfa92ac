"""The box's side of sync: pairing, pulling signed pages, and uploading what happened at the counter."""
