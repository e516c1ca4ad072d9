"""Hands its arguments, folder, environment and streams to `parent.py`, and ends as the fork does."""

import _socket  # `socket` would double the time that this takes
import marshal
import os
import sys

address, *arguments = sys.argv[1:]
connection = _socket.socket(_socket.AF_UNIX)
connection.connect(address)
streams = b"".join(number.to_bytes(4, sys.byteorder) for number in range(3))
connection.sendmsg([b"."], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
connection.sendall(marshal.dumps((arguments, os.getcwd(), dict(os.environ))))
os._exit(connection.recv(1)[0])
