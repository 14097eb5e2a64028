"""Many prompts put to several models, and the report on them.

`actions` has what can be asked of a set, and `exports` what can be read of one. `lines` says how one prompt
stands, `counting` keeps the sum of them all, and `report` reads only that sum.
"""
