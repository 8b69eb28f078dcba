"""Score the methods on simulations, and write the manual's accuracy page."""
