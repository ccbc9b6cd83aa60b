"""Entries as they really arrive, whose they are, and the sheets of a course.

`downloads` splits what the organiser gives into one entry for each sender, with the readers in
`sites`. `entries` finds the bot among one sender's files, and `drafts` copies it aside to be tried.
`naming` settles whose bot it is, `filing` puts it into `bots/`, and `ledger` records that.
"""
