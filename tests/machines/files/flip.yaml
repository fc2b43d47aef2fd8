input: 0110
blank: ' '
start state: début
table:
  début:
    0: {write: 1, R}
    1: {write: 0, R}
    ' ': {L: accept}
  accept:
