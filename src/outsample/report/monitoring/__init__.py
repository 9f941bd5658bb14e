"""What `outsample monitor` prints and draws."""
