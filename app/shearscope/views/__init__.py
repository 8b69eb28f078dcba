"""The linked picture views and what is drawn on them."""
