import pytest

from penwatch.cli.settings_sources import load_settings
from penwatch.client import Client, Tls
from penwatch.errors import PenwatchError, UnavailableError
from penwatch.pipeline.node import running
from penwatch.runtime.connection import RETRIES
from penwatch.runtime.roles import Role
from penwatch.runtime.settings import Settings
from serving import ADMIN, SERVICE, add_camera, jpegs, minutes_ago, node, self_signed, timed


def test_flags_go_over_the_environment_and_that_over_the_file(tmp_path):
    file = tmp_path / "serve.yaml"
    file.write_text("Listen: 127.0.0.1:1\nsite: a\nspool-mb: 5\ndata: kept\nplaintext: yes\n")
    environment = {
        "PENWATCH_SITE": "b",
        "PENWATCH_SPOOL_MB": "6",
        "PENWATCH_TOKEN": "x",
        "PENWATCH_PORT_80_TCP": "x",
    }
    settings = load_settings({"spool_mb": 7, "plaintext": False, "site": None}, file, environment)
    assert settings == Settings(
        listen="127.0.0.1:1", site="b", spool_mb=7, data=tmp_path / "kept", plaintext=True
    )


@pytest.mark.parametrize(
    ("text", "environment", "cause"),
    [
        ("lisen: x", {}, "lisen: not one of listen"),
        ("site: a", {"PENWATCH_DATABSE": "x"}, "PENWATCH_DATABSE is not a setting"),
        ("history_days: 0", {}, "history_days: Input should be greater than 0"),
        ("site: a", {"PENWATCH_SPOOL_MB": "lots"}, "the environment: spool_mb"),
        ("secret_key: 'canary", {}, "not valid YAML: line 1"),
    ],
)
def test_a_mistake_in_the_settings_is_named(tmp_path, text, environment, cause):
    (tmp_path / "serve.yaml").write_text(text)
    with pytest.raises(PenwatchError, match=cause) as error:
        load_settings({}, tmp_path / "serve.yaml", environment)
    assert "canary" not in str(error.value)


@pytest.mark.parametrize(
    ("roles", "settings", "cause"),
    [
        (Role, {"listen": "0.0.0.0:50051"}, "beyond loopback"),
        (Role, {"listen": "[::]:50051"}, "beyond loopback"),
        (Role, {"http": "0.0.0.0:8080"}, "beyond loopback"),
        (Role, {"listen": "127.0.0.1"}, "HOST:PORT"),
        (Role, {"database": "mysql://me:canary@db/x"}, "postgresql://"),
        ([Role.TRACKING], {}, "PENWATCH_SERVICE_TOKEN"),
        ([Role.TRACKING], {"service_token": "short"}, "16 characters"),
        ([Role.INGEST], {"service_token": SERVICE}, "--tracking HOST:PORT"),
    ],
)
def test_an_unsafe_or_incomplete_server_does_not_start(tmp_path, roles, settings, cause):
    given = Settings(data=tmp_path, **{"listen": "127.0.0.1:0", "http": "127.0.0.1:0"} | settings)
    with pytest.raises(PenwatchError, match=cause) as error, running(set(roles), given):
        pass
    assert "canary" not in str(error.value)


def test_a_token_goes_beyond_loopback_unencrypted_only_when_that_is_asked_for():
    assert Tls().dials_encrypted("pens.example:443")
    assert not Tls().dials_encrypted("127.0.0.1:50051")
    assert not Tls().dials_encrypted("grpc://pens.example:443")
    assert not Tls(plaintext=True).dials_encrypted("pens.example:443")


def test_mutual_tls_takes_only_clients_with_a_certificate(tmp_path, monkeypatch):
    monkeypatch.setitem(RETRIES, "maxAttempts", 2)
    (cert, key, _), ours, theirs = (
        self_signed(tmp_path, name) for name in ("server", "ours", "theirs")
    )
    with node(
        tmp_path, Tls(*ours[:2], cert), tls_cert=cert, tls_key=key, tls_client_ca=ours[0]
    ) as (server, client):
        assert client.who_am_i().all_farms
        assert server.dashboard.startswith("https://")
        for tls in (Tls(), Tls(ca=cert), Tls(*theirs[:2], cert), Tls(*ours[:2], theirs[0])):
            with Client(server.address, ADMIN, tls) as stranger, pytest.raises(UnavailableError):
                stranger.who_am_i()


def test_a_gateway_is_one_address_for_services_in_other_processes(tmp_path):
    with node(tmp_path / "behind") as (behind, _):
        peers = dict.fromkeys(("welfare", "ingest"), behind.address)
        settings = Settings("127.0.0.1:0", "127.0.0.1:0", service_token=SERVICE, **peers)
        with running({Role.GATEWAY}, settings) as gateway, Client(gateway.address, ADMIN) as client:
            add_camera(client, "hill/top/north")
            assert (
                list(client.push_frames("hill/top/north", timed(start_s := minutes_ago(1))[:10]))[
                    -1
                ]
                == start_s + 2
            )
            assert next(client.watch_tracks("hill/top")).run.camera_id == "hill/top/north"
            with pytest.raises(PenwatchError, match="not later"):
                list(client.push_frames("hill/top/north", [(start_s, jpegs()[0])] * 2))
