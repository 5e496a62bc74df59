"""A PostgreSQL server of a test's own, on loopback."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from tests.support.programs import Argument, children, free_port, run, scratch_folder, wait_until

PASSWORD = "open-sesame"
PSQL_FLAGS = ("--no-psqlrc", "--quiet", "--tuples-only", "--no-align", "--set=ON_ERROR_STOP=1")


def program(name: str) -> Path:
    """Debian keeps the server's programs off PATH."""
    return max(Path("/usr/lib/postgresql").glob(f"*/bin/{name}"))


class Postgres:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.port = free_port()
        self.names = (f"test{number}" for number in itertools.count())
        # PostgreSQL refuses to run as root.
        self.identity: dict[str, Any] = {"cwd": folder}
        if os.geteuid() == 0:
            self.identity |= {"user": "nobody", "group": "nogroup"}
            shutil.chown(folder, "nobody")
        (folder / "password").write_text(PASSWORD)
        (folder / "password").chmod(0o644)
        run(program("initdb"), "--pgdata=data", "--username=admin", "--pwfile=password", "--auth=scram-sha-256",
            "--no-sync", "--no-locale", check=True, **self.identity)
        self.start()

    def url(self, database: str) -> str:
        return f"postgresql://admin:{PASSWORD}@127.0.0.1:{self.port}/{database}"

    def start(self) -> None:
        settings = (f"port={self.port}", "listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off")
        command: list[Argument] = [program("postgres"), "-Ddata", *(f"-c{setting}" for setting in settings)]
        log = self.folder / "log"
        with log.open("wb") as log_file:
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log_file, stderr=log_file,
                                            **self.identity)
        wait_until(lambda: "ready to accept connections" in log.read_text() or self.process.poll() is not None)
        if self.process.poll() is not None:
            raise RuntimeError(f"PostgreSQL did not start: {log.read_text()}")

    def stop(self) -> None:
        """As in a crash."""
        self.thaw()
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def freeze(self) -> None:
        """As when its machine drops off the network."""
        self.signal_all(signal.SIGSTOP)

    def thaw(self) -> None:
        self.signal_all(signal.SIGCONT)

    def signal_all(self, number: int) -> None:
        self.process.send_signal(number)
        if self.process.poll() is None:
            for pid in children(self.process.pid):
                with suppress(ProcessLookupError):
                    os.kill(pid, number)

    def create_database(self) -> str:
        name = next(self.names)
        psql(self.url("postgres"), f"CREATE DATABASE {name}")
        return self.url(name)


def psql(url: str, script: str) -> str:
    return run(program("psql"), *PSQL_FLAGS, url, stdin=script.encode(), check=True).stdout.decode().strip()


@contextmanager
def open_transaction(url: str, script: str) -> Iterator[None]:
    """Runs `script` in a transaction, whose locks are held until the block ends."""
    command: list[Argument] = [program("psql"), *PSQL_FLAGS, url]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as client:
        print(f"BEGIN; {script}; SELECT 'ready';", file=client.stdin)
        if "ready\n" not in (client.stdout or ()):
            raise RuntimeError(f"psql could not run {script}")
        yield


@contextmanager
def running_postgres() -> Iterator[Postgres]:
    with scratch_folder() as folder:
        postgres = Postgres(folder)
        try:
            yield postgres
        finally:
            postgres.stop()


def serve_requests() -> None:
    """Calls the methods that server/testing/scratch_postgres.h names on standard input."""
    with running_postgres() as postgres:
        for method in sys.stdin:
            os.write(sys.stdout.fileno(), f"{getattr(postgres, method.strip())()}\n".encode())


if __name__ == "__main__":
    serve_requests()
