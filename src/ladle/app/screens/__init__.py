"""A module for each step. A function shows a page, or acts and says which page comes next."""
