"""The report: `document` puts its sections in order, and `typesetting` sets them on pages."""
