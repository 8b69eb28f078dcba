"""Tables, figures, movies and reports, for people to read."""
