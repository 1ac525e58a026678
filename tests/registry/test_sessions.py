import pytest

from penwatch.caller import OURSELVES, Caller
from penwatch.days import DAY_S, HOUR_S
from penwatch.errors import ForbiddenError, NotFoundError, UnauthenticatedError
from penwatch.v1 import tokens_pb2 as api


def holder(yard, role, **more):
    token = api.Token(name=role, role=f"ROLE_{role.upper()}", farm_ids=["hill"], **more)
    return Caller(yard(api.CreateTokenRequest(token=token)).token)


def code(yard, caller, **asked):
    return yard(api.CreateSignInLinkRequest(**asked), caller).url.partition("#")[2]


def session(yard, code):
    return yard(api.CreateSessionRequest(code=code), OURSELVES).secret


def test_a_link_is_no_token_and_works_once_within_its_hour(yard):
    viewer = holder(yard.stock(), "viewer")
    first, second = code(yard, viewer), code(yard, viewer)
    with pytest.raises(UnauthenticatedError):
        yard.tokens.look_up(first)
    assert yard.tokens.look_up(session(yard, first)) == viewer.token
    with pytest.raises(UnauthenticatedError):
        session(yard, first)
    yard.now_s += HOUR_S + 1
    with pytest.raises(UnauthenticatedError):
        session(yard, second)


@pytest.mark.parametrize(("token_days", "days"), [(2, 2), (90, 30)])
def test_a_session_lasts_thirty_days_or_as_long_as_its_token(yard, token_days, days):
    viewer = holder(yard.stock(), "viewer", expires_s=yard.now_s + token_days * DAY_S)
    secret = session(yard, code(yard, viewer))
    yard.now_s += days * DAY_S - 1
    assert yard.tokens.look_up(secret).name == "viewer"
    yard.now_s += 2
    with pytest.raises(UnauthenticatedError):
        yard.tokens.look_up(secret)


def test_a_link_gives_no_more_than_its_maker_has(yard):
    admin, operator = holder(yard.stock(), "admin"), holder(yard, "operator")
    brief = holder(yard, "admin", expires_s=yard.now_s + 60)
    assert code(yard, admin, token_id=operator.token.id)
    with pytest.raises(NotFoundError):
        code(yard, admin, token_id=yard.admin.token.id)
    for maker in (operator, brief):
        with pytest.raises(ForbiddenError):
            code(yard, maker, token_id=admin.token.id)


def test_a_token_has_a_bounded_number_of_them(yard, monkeypatch):
    monkeypatch.setattr("penwatch.registry.tokens.MOST_PASSES", 3)
    secret = yard(api.CreateSessionRequest()).secret
    for _ in range(5):
        code(yard, yard.admin)
    with yard.store.reading() as db:
        assert len(db.passes.select()) == 3
    assert yard.tokens.look_up(secret) == yard.admin.token
