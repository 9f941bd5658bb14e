"""Which model should I use, and how well will it do on new data?"""
