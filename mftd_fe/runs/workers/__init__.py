"""Worker processes that run tasks, on this machine's cores or under MPI ranks."""
