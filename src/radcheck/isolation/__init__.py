"""Running a student's code in a child process that holds no answer and no score.

`sandbox` is the judge's end. Everything else here runs in the child, or in the server that it is
forked from, so nothing here may import a reference or a contract.
"""
