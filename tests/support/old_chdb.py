"""Calls into the library of an old chDB. A script that imports no chdb, which would start an engine of its own.

old_chdb.py LIBRARY serve       runs the server, with server.xml
old_chdb.py LIBRARY answer      for each line of [SQL, format] writes the files `out` and `err`, and then a line
"""

import ctypes
import json
import os
import sys
from pathlib import Path


def call(function, *arguments):
    words = [word.encode() for word in ("clickhouse", *arguments)]
    return function(len(words), (ctypes.c_char_p * len(words))(*words))


def run(library, sql, form):
    """The reply begins with an address and a length. In its second version, the seventh field is the error."""
    query = getattr(library, "query_stable_v2", library.query_stable)
    query.restype = ctypes.POINTER(ctypes.c_size_t)
    if reply := call(query, "--multiquery", "--path=data", f"--output-format={form}", f"--query={sql}"):
        Path("out").write_bytes(ctypes.string_at(reply[0], reply[1]))
        if hasattr(library, "query_stable_v2") and reply[6]:
            os.write(2, ctypes.string_at(reply[6]))


def answer(library):
    """The engine can't be trusted to start twice in a process, so each query gets a fork."""
    for line in sys.stdin:
        for left in ("out", "data/set_statements", "data/default_database"):
            Path(left).unlink(missing_ok=True)
        Path("out").touch()
        with Path("err").open("wb") as errors:
            if not os.fork():
                os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
                os.dup2(errors.fileno(), 2)
                run(library, *json.loads(line))
                os._exit(0)
        print(os.wait()[1], flush=True)


if __name__ == "__main__":
    library = ctypes.CDLL(sys.argv[1])
    if sys.argv[2] == "serve":
        call(library._Z25mainEntryClickHouseServeriPPc, "--config-file=server.xml")
    else:
        answer(library)
