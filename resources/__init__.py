"""Icons, colour maps, threshold presets and example wave fields."""
