"""The clustering methods. Each fits every number of clusters at once."""
