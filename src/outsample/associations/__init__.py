"""Association rules and recommendations, for `baskets`."""
