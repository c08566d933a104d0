"""The website: its pages, quizzes, search and download."""
