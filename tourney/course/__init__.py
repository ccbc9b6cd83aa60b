"""Entries as they really arrive. Two separate steps lead from a download to bots.

`downloads` splits what the organiser gives into one entry for each sender, with the readers in
`layouts`. `finding` then finds the bot among one sender's files, whatever wraps them. Both work on
the `listing` of a folder or archive, and read a file only when they need it.
"""
