"""The saved model: how it is specified, fitted and used."""
