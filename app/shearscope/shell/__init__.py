"""What surrounds the pictures: menus, opening and saving, recovery and error reports."""
