"""Speed from arrival times, by the two filters of Ingle and Varghese (2013)."""
