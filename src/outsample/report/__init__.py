"""Terminal text, plots and the HTML page, from a finished result alone."""
