"""From a file to a set's rows, in plain functions.

`uploads` opens it as a table, `layouts` says which column plays which part, and `rows` applies that
with `requests`, `choices` and `keys`.
"""
