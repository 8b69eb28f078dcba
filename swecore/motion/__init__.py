"""From echoes to tissue motion: tracking, filtering and a first look at the wave."""
