"""A worksheet for each student, and its key.

kinds/      one file for each kind of problem: its random table, its questions, its working
problem.py  what a problem is made of
dealing.py  which problem each student gets
pages.py    problems become HTML, through page.html
folder.py   the files, and the rule that none is ever overwritten
"""
