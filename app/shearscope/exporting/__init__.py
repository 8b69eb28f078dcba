"""Tables, figures, reports and maps on their way out of the window."""
