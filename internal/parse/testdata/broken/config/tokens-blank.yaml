tokens:
