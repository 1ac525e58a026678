"""Every service as a process of its own, on PostgreSQL, S3 and Triton."""

from contextlib import ExitStack

from penwatch.client import Client
from serving import ADMIN, SECRETS, SERVICE, Serve, free_port
from stack.triton_server import triton_server


class Cluster(ExitStack):
    """Ingest sends to `welfare`. `front` is the registry, the gateway and a second welfare."""

    def __init__(self, folder, postgres, s3):
        super().__init__()
        self._folder, self._triton, self._triton_port = (
            folder,
            self.enter_context(ExitStack()),
            free_port(),
        )
        self.triton, self.database, http = (
            f"127.0.0.1:{self._triton_port}",
            postgres.new(),
            f"127.0.0.1:{free_port()}",
        )
        self._storage = [
            "--database",
            self.database,
            "--evidence",
            s3.new(),
            "--public-url",
            f"http://{http}",
        ]
        self._http = http

    def __enter__(self):
        with ExitStack() as undo:
            undo.push(self)
            self.tracking = self._launch("tracking")
            self.sequence = self._launch("sequence", "--triton", self.triton)
            self.welfare = self._launch("welfare", *self._storage)
            self.front = self._launch(
                "registry", "gateway", "welfare", *self._storage, "--http", self._http
            )
            self.start_triton()
            for service in (self.tracking, self.sequence, self.welfare, self.front):
                service.ready()
            self.client = self.enter_context(Client(self.front.address, ADMIN))
            undo.pop_all()
        return self

    def _launch(self, *arguments):
        return self.push(Serve(*arguments, folder=self._folder).launch())

    def start_triton(self):
        self._triton.enter_context(triton_server(self._folder, self._triton_port))

    def stop_triton(self):
        self._triton.close()

    def ingest(self, *more, welfare=None, registry=None, token=None):
        """With a token it is a farm's, and knows no secret of the centre's storage."""
        return Serve(
            *("ingest", "--triton", self.triton, *more),
            *("--tracking", self.tracking.address, "--sequence", self.sequence.address),
            *(
                "--welfare",
                welfare or self.welfare.address,
                "--registry",
                registry or self.front.address,
            ),
            folder=self._folder,
            variables={"PENWATCH_SERVICE_TOKEN": SERVICE, "PENWATCH_INGEST_TOKEN": token}
            if token
            else SECRETS,
        )
