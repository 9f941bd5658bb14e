"""`outsample monitor`: do new rows differ in a way that matters to a saved model?"""
