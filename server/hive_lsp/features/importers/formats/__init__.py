"""Turns foreign text into draft memories. Nothing here touches a file, a process, the network or the clock."""
