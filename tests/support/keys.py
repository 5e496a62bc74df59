"""Certificates and tokens for the tests."""

from pathlib import Path

from tests.support.programs import run

TOKEN = "right-3f9a61"


def make_keys(folder: Path) -> None:
    """Two authorities, "right" and "wrong", each with a server and a client; and token files."""
    def issue(name: str, *more: str) -> None:
        run("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
            "-subj", f"/CN={name}", "-keyout", f"{name}.key", "-out", f"{name}.pem", *more, cwd=folder, check=True)

    for side in ("right", "wrong"):
        issue(f"{side}-ca")
        signer = ("-CA", f"{side}-ca.pem", "-CAkey", f"{side}-ca.key")
        issue(f"{side}-server", *signer, "-addext", "subjectAltName=IP:127.0.0.1,DNS:canon.test")
        issue(f"{side}-client", *signer)
    (folder / "tokens").write_bytes(f"\ufeff# The first is on its way out.\r\nold\r\n\r\n{TOKEN}\r\n".encode())
    (folder / "right-token").write_text(TOKEN + "\n")
    (folder / "wrong-token").write_text(TOKEN[:-1])
