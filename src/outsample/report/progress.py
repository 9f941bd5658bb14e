"""The progress bar."""

from outsample.study.progress import Progress


class TerminalProgress(Progress):
    pass
