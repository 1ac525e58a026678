"""Opening a camera's stream. No message from here holds its address or its password."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from urllib.parse import SplitResult, quote, urlsplit

import av
import av.error
import httpx
from av.container import InputContainer

from penwatch.addresses import Reach, endpoint_of
from penwatch.camera_url import with_password
from penwatch.errors import UnavailableError
from penwatch.pinned_http import TIMEOUT_S, fetched
from penwatch.v1.registry_pb2 import Camera
from penwatch.video.codec import DECODER_OPTIONS
from penwatch.video.relay import Relay

# Whatever is read to learn about a stream arrives late, so as little is read as will do.
PROBING = {"fpsprobesize": "0", "analyzeduration": "500000"}
RTSP = {"rtsp_transport": "tcp", "allowed_media_types": "video", "protocol_whitelist": "tcp"}
REFUSED, NO_STREAM = "it refused the username or the password", "it has no stream at that path"


@contextmanager
def dialled(camera: Camera, reach: Reach) -> Iterator[InputContainer]:
    url = urlsplit(with_password(camera.url, camera.password))
    try:
        with (_rtsp if url.scheme.startswith("rtsp") else _mjpeg)(url, camera, reach) as container:
            yield container
    except av.error.FFmpegError as error:
        raise UnavailableError(_reason(error)) from None


def _reason(error: av.error.FFmpegError) -> str:
    if isinstance(error, av.error.HTTPUnauthorizedError | av.error.HTTPForbiddenError):
        return REFUSED
    if isinstance(error, av.error.HTTPNotFoundError | av.error.HTTPBadRequestError):
        return NO_STREAM
    return "it sent no video that can be read"


@contextmanager
def _rtsp(url: SplitResult, camera: Camera, reach: Reach) -> Iterator[InputContainer]:
    host, port = endpoint_of(url)
    trusted = camera.certificate_sha256 if url.scheme == "rtsps" else None
    with Relay(host, reach.resolve(host, port), port, trusted) as relay:
        credentials = f"{quote(camera.username, safe='')}:{quote(camera.password, safe='')}@"
        near = url._replace(
            scheme="rtsp", netloc=f"{credentials * bool(camera.username)}127.0.0.1:{relay.port}"
        )
        try:
            container = av.open(
                near.geturl(), "r", "rtsp", DECODER_OPTIONS, RTSP | PROBING, timeout=TIMEOUT_S
            )
        except av.error.FFmpegError as error:
            raise relay.fault or error from None
        with container:
            yield container


class _Body:
    """Gives what has arrived, and does not wait to fill FFmpeg's buffer."""

    def __init__(self, response: httpx.Response) -> None:
        self._chunks, self._rest = response.iter_raw(), b""

    def read(self, size: int) -> bytes:
        with suppress(httpx.HTTPError):
            self._rest = self._rest or next(self._chunks, b"")
        data, self._rest = self._rest[:size], self._rest[size:]
        return data


@contextmanager
def _mjpeg(url: SplitResult, camera: Camera, reach: Reach) -> Iterator[InputContainer]:
    with ExitStack() as stack:

        def get(auth: httpx.Auth) -> httpx.Response:
            return stack.enter_context(
                fetched(url, reach, auth=auth, certificate_sha256=camera.certificate_sha256)
            )

        response = get(httpx.DigestAuth(camera.username, camera.password))
        if response.headers.get("www-authenticate", "").lower().startswith("basic"):
            response = get(httpx.BasicAuth(camera.username, camera.password))
        if (status := response.status_code) != 200:
            known = {401: REFUSED, 403: REFUSED, 404: NO_STREAM}
            raise UnavailableError(known.get(status, f"it answered with the status {status}"))
        if not response.headers.get("content-type", "").lower().startswith("multipart/"):
            raise UnavailableError("what it sends at that path is not an MJPEG stream")
        yield stack.enter_context(av.open(_Body(response), "r", "mpjpeg", DECODER_OPTIONS, PROBING))
