"""Pure code: texts in, values out. Nothing here touches a file, a process, the network or the clock."""
