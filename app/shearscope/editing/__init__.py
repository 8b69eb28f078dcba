"""Drawing and changing ROIs and callipers: geometry, undoable edits and mouse tools."""
