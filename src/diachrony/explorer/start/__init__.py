"""The pages before a study is open: choosing texts, seeing how they are read, and running the study."""

from diachrony.explorer.start import choosing, describing, reading, running

VIEWS = {
    "start": choosing.START,
    "browse": choosing.BROWSE,
    "read": reading.READ,
    "describe": describing.DESCRIBE,
    "run": running.RUN,
}
