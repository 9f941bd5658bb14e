"""Every command and Python entry point, on many shapes of input, each beside its fastest peer."""
