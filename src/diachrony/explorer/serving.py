"""The verb `explore`: serve the explorer on the loopback address until it is stopped."""

from typing import Unpack
lazy import asyncio
lazy import secrets
lazy import socket
lazy import tempfile
lazy import threading
lazy import webbrowser
lazy from concurrent.futures import ThreadPoolExecutor
lazy from contextvars import copy_context
lazy from pathlib import Path

lazy import uvicorn

from diachrony.api.options import File, Selecting, Shared, Source
from diachrony.api.selecting import selected
from diachrony.api.verbs import verb
from diachrony.errors import DiachronyError
lazy from diachrony.corpus.executor import outcome_of
lazy from diachrony.explorer.application import Explorer
lazy from diachrony.explorer.desk import Desk, Given
lazy from diachrony.explorer.jobs import stop_all

USUAL_PORT = 8765


@verb
def explore(
    corpus: Source | None = None,
    *,
    port: int | None = None,
    model: File | None = None,
    home: File | None = None,
    browser: bool = True,
    **shared: Unpack[Shared],
) -> None:
    """Work in the browser: from your files to a study, from any curve to its passages, and on to a draft.

    Parameters
    ----------
    corpus
        A study or a corpus. Without one, the page opens on which a study starts.
    port
        The port to listen on. By default 8765, or a free one if that is taken.
    home
        The folder for new studies and dropped files. By default, Diachrony among your documents.
    browser
        Open the page in the browser.
    """
    if corpus is not None:
        given = Given(selected(corpus, shared), _folder(corpus) if isinstance(corpus, str | Path) else None)
    elif any(shared.get(name) for name in Selecting.__annotations__):
        raise DiachronyError("Name the corpus whose documents are to be chosen.")
    else:
        given = None
    desk = Desk(given, None if model is None else str(model), None if home is None else _folder(home))
    token, listener = secrets.token_urlsafe(24), _listen(port)
    address = f"http://127.0.0.1:{listener.getsockname()[1]}/?token={token}"
    application = Explorer(desk, token).application()
    server = uvicorn.Server(
        uvicorn.Config(application, log_level="error", lifespan="off", ws="none", timeout_graceful_shutdown=1)
    )
    print(f"The explorer is at {address}\nKeep that address to yourself. Stop with Ctrl-C.", flush=True)
    # The server has its own thread, because a notebook already runs an event loop in this one.
    with listener, tempfile.TemporaryDirectory() as private, ThreadPoolExecutor(1) as thread:
        serving = thread.submit(copy_context().run, asyncio.run, server.serve([listener]))
        if browser:
            # Other users can read a browser's command line, so the token goes to it in a file.
            opener = Path(private) / "open.html"
            opener.write_text(f'<meta http-equiv="refresh" content="0;url={address}">')
            threading.Thread(target=webbrowser.open, args=(opener.as_uri(),), daemon=True).start()
        try:
            outcome_of(serving)
        except KeyboardInterrupt:
            server.should_exit = True
    stop_all()


def _folder(path: File) -> Path:
    return Path(path).expanduser().resolve()


def _listen(port: int | None) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(0)
        raise DiachronyError(f"--port {port} cannot be used: {error}. Choose another, or leave it out.") from None
