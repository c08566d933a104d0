"""What the site and the decks share: running notebooks, and turning their cells into HTML."""
