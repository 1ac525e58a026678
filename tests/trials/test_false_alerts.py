from dataclasses import replace

import pytest

from penwatch.trials import false_alerts, scenarios
from penwatch.v1.common_pb2 import ALERT_KIND_FIGHTING


@pytest.mark.parametrize(("fights_per_hour", "kinds"), [(0, []), (120, [ALERT_KIND_FIGHTING])])
def test_the_trial_counts_an_alert_only_where_there_is_a_cause(monkeypatch, fights_per_hour, kinds):
    def ten_minutes(seed, day):
        return replace(
            scenarios.healthy_day(seed, day), seconds=600, fights_per_hour=fights_per_hour
        )

    monkeypatch.setattr(false_alerts, "healthy_day", ten_minutes)
    episodes, alerts = false_alerts.alerts_of(2, days=1)
    assert (bool(episodes), [alert.kind for alert in alerts]) == (bool(kinds), kinds)
