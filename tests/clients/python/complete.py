"""Types lines into psql on a terminal, each with a tab at its end, and requires the completions: complete.py PSQL."""

import os
import pty
import select
import sys

COMPLETIONS = {
    "SELECT * FROM paym": "ents",
    "SELECT * FROM mean_": "spend",
    "SELECT * FROM lookback.stre": "ams",
    "SELECT * FROM information_sch": "ema.",
    "\\dm spe": "nd",
    "\\df tdigest_med": "ian",
    "INSERT INTO payments (amo": "unt",
    "UPDATE payments SET use": "r_id",
    "SET statement_ti": "meout",
    "GRANT SELECT ON spend TO lookb": "ack",
    "\\c lookb": "ack",
}

pid, terminal = pty.fork()
if pid == 0:
    os.execve(sys.argv[1], [sys.argv[1], "-X"], os.environ | {"TERM": "dumb", "PSQL_HISTORY": os.devnull, "INPUTRC": os.devnull})


def wait_for(text):
    seen = b""
    while text.encode() not in seen.replace(b"\a", b""):
        assert select.select([terminal], [], [], 60)[0], f"psql shows {seen!r}, not {text!r}"
        seen += os.read(terminal, 4096)


wait_for("=# ")
for typed, rest in COMPLETIONS.items():
    os.write(terminal, typed.encode() + b"\t")
    wait_for(typed + rest)
    os.write(terminal, b"\x15\n")  # clears the line
    wait_for("=# ")
os.write(terminal, b"\\q\n")
os.waitpid(pid, 0)
