"""What `baskets` found, for a terminal and a page."""
