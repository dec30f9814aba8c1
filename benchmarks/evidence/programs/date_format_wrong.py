"""strptime has the wrong format for the ISO date that was asked for."""

from datetime import datetime

from chores import ask

d = ask("Give the due date as YYYY-MM-DD: pay by 3 May 2031", "2031-05-03")
print(datetime.strptime(d, "%d/%m/%Y"))
