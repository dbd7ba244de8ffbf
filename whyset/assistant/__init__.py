"""Questions in plain Chinese and English: the router, threads and skills."""
