"""Encrypting what must not be read off a disk, and signing what must not be forged."""

import base64
import hmac

from cryptography.fernet import Fernet, InvalidToken

from penwatch.errors import ConflictError


class Sealer:
    def __init__(self, secret: str) -> None:
        self._secret = secret.encode()
        self._cipher = Fernet(base64.urlsafe_b64encode(self._digest("sealing")))

    def seal(self, plain: bytes) -> bytes:
        return self._cipher.encrypt(plain)

    def open(self, sealed: bytes, what: str) -> bytes:
        try:
            return self._cipher.decrypt(sealed)
        except InvalidToken:
            raise ConflictError(f"{what} was encrypted with another secret_key") from None

    def signature(self, text: str) -> str:
        return self._digest(f"signing {text}").hex()[:40]

    def _digest(self, purpose: str) -> bytes:
        return hmac.digest(self._secret, purpose.encode(), "sha256")
