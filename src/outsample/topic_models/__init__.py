"""`topics`: what documents are about, if held-out documents bear it out."""
