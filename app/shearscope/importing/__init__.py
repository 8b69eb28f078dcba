"""The import dialog, for files whose layout must be described."""
