"""Turns files into reviews.

`sources` finds the files; `formats` reads each into cells of text, held by a `Spool`; `columns`
says which column is which field and parses it; `reading` joins them up; `drafts` adds the ids.
"""
