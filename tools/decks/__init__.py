"""A chapter as a reveal.js deck."""
