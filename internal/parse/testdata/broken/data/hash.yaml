email: Where is order #12?
