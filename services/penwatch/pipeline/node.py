"""One server process: the services of its roles, their background work, and its ports."""

import fcntl
import socket
import threading
from collections.abc import Callable, Iterator, Set
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property, partial

from penwatch.errors import PenwatchError, UnavailableError
from penwatch.helper import Helper
from penwatch.inference.model import DETECTOR, SEQUENCE_MODEL, Model
from penwatch.inference.source import ModelSource
from penwatch.jobs import repeating
from penwatch.names import check_id, digest
from penwatch.pipeline import surroundings
from penwatch.registry.metrics import fleet_metrics
from penwatch.registry.tokens import TokenService, new_secret
from penwatch.runtime.connection import Connection
from penwatch.runtime.guard import Guard, no_such_token
from penwatch.runtime.metrics import expiries_of, serving_metrics
from penwatch.runtime.probes import answering_probes
from penwatch.runtime.roles import Role
from penwatch.runtime.server import Server
from penwatch.runtime.settings import Settings
from penwatch.runtime.switchboard import Switchboard
from penwatch.sealing import Sealer
from penwatch.storage.store import Store
from penwatch.v1.tokens_pb2 import Token, WhoAmIRequest

USUAL_PUBLIC_URL = "http://127.0.0.1:8080"
HELPER_HUNG_S = 30


class Node:
    """Each role imports only what it needs, when it is started."""

    def __init__(self, roles: Set[Role], settings: Settings, stack: ExitStack) -> None:
        self._roles, self._settings, self._stack = roles, settings, stack
        self._tls, peers = surroundings.tls_of(settings), surroundings.peers_of(roles, settings)
        self._service_token = surroundings.service_token_of(roles, settings)
        if settings.models and settings.triton:
            raise PenwatchError("give only one of --models and --triton")
        self._models = ModelSource(settings.models, settings.triton, self._tls)
        self._server = Server(settings.listen, self._tls)
        self.address, self.dashboard, self.new_admin_token = self._server.address, "", ""
        self._needs = list[Callable[[], object]]()
        self._expiries_s = expiries_of(
            tls_cert=settings.tls_cert, tls_ca=settings.tls_ca, tls_client_ca=settings.tls_client_ca
        )
        listening = [self.address]
        if Role.GATEWAY in roles:
            from penwatch.gateway.hosting import Host

            self._host = stack.enter_context(Host(settings.http, self._tls))
            self.dashboard = self._host.url
            listening.append(self.dashboard)
        self.dashboard = settings.public_url or self.dashboard
        self._reach = surroundings.reach_of(settings, listening)
        self._remote = {role: self._connect(role, address) for role, address in peers.items()}
        self.board = Switchboard(self._remote)
        self._look_up: Callable[[str], Token] = (
            self._ask_registry if Role.REGISTRY in peers else no_such_token
        )
        if roles & {*surroundings.CENTRAL}:
            self._look_up = TokenService(self._store).look_up
            self._needs.append(self._store.database.ping)

    def start(self) -> None:
        if address := self._settings.metrics_listen:
            fleet = partial(fleet_metrics, self._store) if Role.REGISTRY in self._roles else bytes
            self._stack.enter_context(serving_metrics(address, self._expiries_s, fleet))
        for role in (Role.REGISTRY, Role.WELFARE, Role.TRACKING, Role.SEQUENCE, Role.INGEST):
            if role in self._roles:
                self.board.plug(role, *getattr(self, f"_start_{role}")())
        if Role.INGEST in self._roles:
            self._start_cameras()
        guard = Guard(self._service_token, self._look_up)
        if Role.GATEWAY in self._roles:
            from penwatch.gateway.app import create_app
            from penwatch.runtime.metrics_http import Observed

            for role in self._remote.keys() - {Role.TRACKING, Role.SEQUENCE}:
                self.board.forward(role)
            app = create_app(self.board, guard)
            app.add_middleware(Observed)
            self._stack.enter_context(self._host.serving(app))
        self._stack.enter_context(self._server.serving(self.board.handlers, guard))
        if address := self._settings.probes_listen:
            self._stack.enter_context(answering_probes(address, self._server.workers, self._needs))
        # Last, so that a start which fails does not use it up unseen.
        if Role.REGISTRY in self._roles:
            given = self._settings.admin_token
            if (
                TokenService(self._store).add_admin(
                    secret := given or new_secret(), first=not given
                )
                and not given
            ):
                self.new_admin_token = secret

    def _connect(self, role: Role, address: str) -> tuple[Connection, str]:
        connection = Connection(address, self._tls, retrying=Role.GATEWAY not in self._roles)
        self._stack.callback(connection.close)
        central = role in surroundings.CENTRAL and self._settings.ingest_token
        return connection, central or self._service_token

    def _ask_registry(self, secret: str) -> Token:
        return self._remote[Role.REGISTRY][0].call(WhoAmIRequest(), secret).token

    def _repeat(self, work: Callable[[], object], pause_s: float) -> None:
        self._stack.enter_context(repeating(work, pause_s))

    @cached_property
    def _store(self) -> Store:
        settings = self._settings
        if (
            settings.database
            and Role.WELFARE in self._roles
            and not settings.evidence
            and len(self._roles) < len(Role)
        ):
            raise PenwatchError(
                "replicas of welfare share their evidence, so give --evidence s3://BUCKET"
                " or file:///FOLDER"
            )
        store = Store(
            settings.data, settings.database, settings.evidence, plaintext=settings.plaintext
        )
        return self._stack.enter_context(store)

    @cached_property
    def _sealer(self) -> Sealer:
        return Sealer(surroundings.secret_key_of(self._settings))

    def _start_registry(self) -> list[object]:
        from penwatch.registry.leases import LeaseService
        from penwatch.registry.service import RegistryService
        from penwatch.registry.webhooks import WebhookService
        from penwatch.welfare.tree import parse_tree

        store, sealer = self._store, self._sealer
        return [
            RegistryService(
                store, sealer, self._reach, lambda text: parse_tree(text, "the pen's tree")
            ),
            TokenService(store, public_url=self.dashboard or USUAL_PUBLIC_URL),
            WebhookService(store, sealer, self._reach, plaintext=self._settings.plaintext),
            LeaseService(store, sealer),
        ]

    def _start_welfare(self) -> list[object]:
        from penwatch.welfare.assembly import welfare_services

        url = self.dashboard or USUAL_PUBLIC_URL
        return self._stack.enter_context(
            welfare_services(self._store, self._sealer, self._reach, url, self._settings)
        )

    def _start_tracking(self) -> list[object]:
        from penwatch.tracking.service import TrackingService

        return [TrackingService()]

    def _start_sequence(self) -> list[object]:
        from penwatch.sequence.service import SequenceService

        return [SequenceService(self._shelf(SEQUENCE_MODEL, steady_shape=False))]

    def _start_ingest(self) -> list[object]:
        from penwatch.ingest.capture import CaptureService
        from penwatch.ingest.fleet import Fleet
        from penwatch.ingest.memo import Memo
        from penwatch.ingest.service import IngestService
        from penwatch.ingest.session import LOCAL_TURNS, REMOTE_TURNS, Tools
        from penwatch.pipeline.courier import Courier
        from penwatch.pipeline.run import Stages
        from penwatch.v1.leases_pb2 import Replica

        settings, call, folder = self._settings, self.board.call, self._settings.data / "ingest"
        if settings.site:
            check_id(settings.site, "site")
        settings.data.mkdir(0o700, parents=True, exist_ok=True)
        folder.mkdir(0o700, exist_ok=True)
        try:
            fcntl.flock(
                self._stack.enter_context((folder / "lock").open("w")),
                fcntl.LOCK_EX | fcntl.LOCK_NB,
            )
        except BlockingIOError:
            raise PenwatchError(
                f"another ingest is using {settings.data}; give this one its own --data"
            ) from None
        remote = self._remote.get(Role.REGISTRY)
        memo = Memo(folder / "settings.cache", Sealer(remote[1]) if remote else self._sealer)
        tools = Tools(
            self._shelf(DETECTOR, steady_shape=True),
            Stages(call, call, call, call),
            turns=threading.Semaphore(REMOTE_TURNS if settings.triton else LOCAL_TURNS),
        )
        self._courier = Courier(
            folder / "spool.db",
            settings.spool_mb * 1e6,
            lambda request: self._fleet.deliver(request),
            settings.batch_s,
        )
        replica = Replica(
            name=f"{socket.gethostname()}-{digest(str(folder.resolve()))[:6]}", site=settings.site
        )
        replica.measures.spool_limit_bytes = settings.spool_mb * 1e6
        replica.measures.certificate_expires_s = min(self._expiries_s.values(), default=0)
        self._fleet: Fleet
        # Split services, and those beside Triton, are given more cores by adding replicas.
        whole = {Role.TRACKING, Role.SEQUENCE} <= self._roles and not settings.triton
        hire = self._hire if whole else None
        self._fleet = fleet = Fleet(replica, call, tools, self._reach, self._courier, memo, hire)
        if remote and Role.WELFARE not in self._roles:
            self._look_up = lambda secret: memo.token(
                secret, self._ask_registry, cut_off=fleet.cut_off
            )
        capture = CaptureService(fleet, call, self._models.shelf(), folder / "uploads")
        return [IngestService(tools.open_model, tools.stages), capture]

    def _hire(self) -> Helper:
        helper = Helper("penwatch.pipeline.outpost:outpost", timeout_s=HELPER_HUNG_S)
        helper.begin(self._models, self._reach)
        return helper

    def _start_cameras(self) -> None:
        from penwatch.ingest.fleet import BEAT_S

        self._stack.enter_context(self._courier.running())
        self._stack.callback(self._fleet.close)
        self._repeat(self._fleet.beat, BEAT_S)
        self._repeat(self._fleet.send_pictures, 0.25)

    def _shelf(self, needed: str, *, steady_shape: bool) -> Callable[..., Model]:
        """A missing model stops the start. A Triton that is not up yet does not."""
        shelf = self._models.shelf(steady_shape=steady_shape)
        self._needs.append(partial(shelf, needed))
        with suppress(UnavailableError):
            shelf(needed)
        return shelf


@contextmanager
def running(roles: Set[Role], settings: Settings) -> Iterator[Node]:
    with ExitStack() as stack:
        node = Node(roles, settings, stack)
        node.start()
        yield node
