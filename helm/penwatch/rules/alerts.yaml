# `critical` is for a page, and `warning` for a ticket. The faults are in recording.yaml.
groups:
  - name: penwatch.outages
    interval: 15s
    rules:
      - alert: PenwatchServiceDown
        expr: job:penwatch_down:fault{job!="penwatch-triton"}
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.job }} answers.
          runbook_url: docs/runbook.md#penwatchservicedown
      - alert: PenwatchDatabaseDown
        expr: namespace:penwatch_database_down:fault
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The registry cannot reach the database.
          runbook_url: docs/runbook.md#penwatchdatabasedown
      - alert: PenwatchTritonDown
        expr: |
          site:penwatch_triton_down:fault{site=""}
          or (site:penwatch_triton_down:fault
            unless on (namespace) max_over_time(site:penwatch_triton_down:fault{site=""}[2m]))
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: >-
            Inference is failing at {{ or $labels.site "the centre" }}, so its cameras are not being analysed.
          runbook_url: docs/runbook.md#penwatchtritondown
      - alert: PenwatchStageFailing
        expr: |
          count by (namespace, stage) (
            site_stage:penwatch_failing:fault
            unless on (namespace, site) max_over_time(site:penwatch_triton_down:fault[2m])
            unless on (namespace, site) max_over_time(job:penwatch_down:fault[2m]))
          unless on (namespace) max_over_time(site:penwatch_triton_down:fault{site=""}[2m])
          unless on (namespace) max_over_time(namespace:penwatch_centre_down:fault[2m])
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: Most calls of the stage {{ $labels.stage }} fail, at {{ $value }} site(s).
          runbook_url: docs/runbook.md#penwatchstagefailing
      - alert: PenwatchUplinkDown
        expr: |
          site:penwatch_uplink_down:fault
          unless on (namespace) namespace:penwatch_many_farms_down:fault
          unless on (namespace) max_over_time(namespace:penwatch_centre_down:fault[2m])
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Nothing is heard from the site {{ $labels.site }} of the farm {{ $labels.farm }}.
          runbook_url: docs/runbook.md#penwatchuplinkdown
      - alert: PenwatchFarmCamerasDown
        expr: |
          site:penwatch_cameras_down:fault
          unless on (namespace) namespace:penwatch_many_farms_down:fault
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            Every camera of {{ $labels.farm }} that is read from {{ or $labels.site "the centre" }} is offline.
          runbook_url: docs/runbook.md#penwatchfarmcamerasdown
      - alert: PenwatchManyFarmsDown
        expr: |
          namespace:penwatch_many_farms_down:fault
          unless on (namespace) max_over_time(namespace:penwatch_centre_down:fault[2m])
        for: 3m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value }} farms or sites are cut off at once, so the fault is probably at the centre.
          runbook_url: docs/runbook.md#penwatchmanyfarmsdown
      # Most rounds find nothing to do, and a pen that failed rests for 5 min, so a ratio stays low.
      - alert: PenwatchTaskFailing
        expr: |
          sum by (namespace, task) (
            increase(penwatch_task_runs_total{job="penwatch-welfare", outcome="failed"}[10m])) > 0
          unless on (namespace) max_over_time(namespace:penwatch_centre_down:fault[10m])
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: Welfare's background task {{ $labels.task }} keeps failing.
          runbook_url: docs/runbook.md#penwatchtaskfailing
      - alert: PenwatchCameraOffline
        expr: |
          camera:penwatch_state:current{state="offline"}
          unless on (namespace, farm, site) site:penwatch_cameras_down:fault
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The camera {{ $labels.camera }} gives no frames.
          runbook_url: docs/runbook.md#penwatchcameraoffline
      - alert: PenwatchCamerasUnclaimed
        expr: |
          sum without (state) (site:penwatch_cameras:count{state=~"unreported|connecting"})
          unless on (namespace, site) max_over_time(site:penwatch_any:fault[5m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            No ingest replica at {{ or $labels.site "the centre" }} is reading {{ $value }} camera(s) of {{ $labels.farm }}.
          runbook_url: docs/runbook.md#penwatchcamerasunclaimed
      - alert: PenwatchTargetDown
        expr: |
          up{job=~"penwatch-.+"} == 0
          unless on (namespace, job) job:penwatch_down:fault
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.instance }} of {{ $labels.job }} cannot be scraped.
          runbook_url: docs/runbook.md#penwatchtargetdown
      - alert: PenwatchNotScraped
        expr: absent(up{job=~"penwatch-.+"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Prometheus has no Penwatch target, so no other alert can fire.
          runbook_url: docs/runbook.md#penwatchnotscraped

  - name: penwatch.objectives
    interval: 1m
    rules:
      # Latency: 99% of frames are stored within 5 s. 14.4% late for an hour is 2% of 30 days' budget.
      - alert: PenwatchLatencyBudgetBurning
        expr: |
          sum by (namespace) (sum_over_time(site:penwatch_frames_late:rate5m[1h])
            unless on (namespace, site) max_over_time(site:penwatch_recovering:fault[70m]))
          / sum by (namespace) (sum_over_time(site:penwatch_frames_recorded:rate5m[1h])) > 0.144
          and
          sum by (namespace) (sum_over_time(site:penwatch_frames_late:rate5m[5m])
            unless on (namespace, site) max_over_time(site:penwatch_recovering:fault[70m]))
          / sum by (namespace) (sum_over_time(site:penwatch_frames_recorded:rate5m[5m])) > 0.144
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the last hour's frames took over 5 s to be stored.
          runbook_url: docs/runbook.md#penwatchlatencybudgetburning
      - alert: PenwatchSiteSlow
        expr: |
          sum_over_time(site:penwatch_frames_late:rate5m[6h])
          / sum_over_time(site:penwatch_frames_recorded:rate5m[6h]) > 0.06
          and
          sum_over_time(site:penwatch_frames_late:rate5m[30m])
          / sum_over_time(site:penwatch_frames_recorded:rate5m[30m]) > 0.06
          unless on (namespace, site) max_over_time(site:penwatch_recovering:fault[40m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the frames of {{ or $labels.site "the centre" }} take over 5 s to be stored.
          runbook_url: docs/runbook.md#penwatchsiteslow
      # FPS: 95% of the frames that are due are analysed, and a live camera gets 4 a second.
      - alert: PenwatchOverloaded
        expr: |
          sum by (namespace) (sum_over_time(site:penwatch_frames_dropped:rate1m[5m])
            unless on (namespace, site) max_over_time(site:penwatch_any:fault[5m]))
          / sum by (namespace) (sum_over_time(site:penwatch_frames_due:rate1m[5m])) > 0.25
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the fleet's frames are being dropped.
          runbook_url: docs/runbook.md#penwatchoverloaded
      - alert: PenwatchFramesDropped
        expr: |
          (sum_over_time(site:penwatch_frames_dropped:rate1m[5m])
            / sum_over_time(site:penwatch_frames_due:rate1m[5m])) > 0.05
          unless on (namespace, site) max_over_time(site:penwatch_any:fault[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the frames of {{ or $labels.site "the centre" }} are being dropped.
          runbook_url: docs/runbook.md#penwatchframesdropped
      - alert: PenwatchCameraSlow
        expr: |
          avg_over_time(camera:penwatch_frames_analysed:rate1m[5m]) < 4
          and on (namespace, camera) camera:penwatch_state:current{state="live"}
          unless on (namespace, site) (sum_over_time(site:penwatch_frames_dropped:rate1m[5m])
            / sum_over_time(site:penwatch_frames_due:rate1m[5m])) > 0.05
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.camera }} is analysed at {{ $value | printf "%.1f" }} frames a second.
          runbook_url: docs/runbook.md#penwatchcameraslow
      # Freshness: the history of a camera that gives usable pictures is under a minute old.
      - alert: PenwatchHistoryStale
        expr: |
          sum by (namespace) (camera:penwatch_stale:bool unless on (namespace, site) max_over_time(site:penwatch_any:fault[5m])) > 1
          > count by (namespace) (camera:penwatch_stale:bool) / 10
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: >-
            {{ $value }} cameras that should be recording have stored nothing for over a minute.
          runbook_url: docs/runbook.md#penwatchhistorystale
      - alert: PenwatchCameraStale
        expr: |
          camera:penwatch_stale:bool == 1
          unless on (namespace, site) max_over_time(site:penwatch_any:fault[5m])
          unless on (namespace) ALERTS{alertname="PenwatchHistoryStale"}
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $labels.camera }} should be recording, and has stored nothing for over a minute.
          runbook_url: docs/runbook.md#penwatchcamerastale

  - name: penwatch.warnings
    interval: 1m
    rules:
      - alert: PenwatchSpoolBacklog
        expr: |
          replica:penwatch_spool_age_seconds:max > 900
          and delta(replica:penwatch_spool_age_seconds:max[5m]) > 0
          unless on (namespace, site) max_over_time(site:penwatch_any:fault[5m])
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            A spool at {{ or $labels.site "the centre" }} is {{ $value | humanizeDuration }} behind, and is not catching up.
          runbook_url: docs/runbook.md#penwatchspoolbacklog
      - alert: PenwatchSpoolFilling
        expr: replica:penwatch_spool_fill:ratio > 0.8
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            A spool at {{ or $labels.site "the centre" }} is {{ $value | humanizePercentage }} full.
          runbook_url: docs/runbook.md#penwatchspoolfilling
      - alert: PenwatchSecondsLost
        expr: max by (namespace, farm, site, replica) (increase(penwatch_spool_lost_seconds_total[1h])) > 0
        labels: {severity: warning}
        annotations:
          summary: A spool at {{ or $labels.site "the centre" }} has given up recorded time.
          runbook_url: docs/runbook.md#penwatchsecondslost
      - alert: PenwatchSecondsSetAside
        expr: max by (namespace, farm, site, replica) (delta(penwatch_spool_set_aside_seconds[1h])) > 60
        labels: {severity: warning}
        annotations:
          summary: >-
            A spool at {{ or $labels.site "the centre" }} holds recorded time that was refused, or cannot be dated.
          runbook_url: docs/runbook.md#penwatchsecondssetaside
      - alert: PenwatchClockSkew
        expr: max by (namespace, farm, site, replica) (abs(penwatch_ingest_clock_skew_seconds)) > 30
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            A clock at {{ or $labels.site "the centre" }} is {{ $value | humanizeDuration }} from the registry's.
          runbook_url: docs/runbook.md#penwatchclockskew
      - alert: PenwatchCertificateExpiring
        expr: min by (namespace, file) (penwatch_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ $labels.file }} that a pod has loaded expires in {{ $value | humanizeDuration }}.
          runbook_url: docs/runbook.md#penwatchcertificateexpiring
      - alert: PenwatchFarmCredentialExpiring
        expr: |
          min by (namespace, farm, site, credential) (penwatch_ingest_credential_expiry_timestamp_seconds)
          - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: >-
            The {{ $labels.credential }} of the site {{ $labels.site }} expires in {{ $value | humanizeDuration }}.
          runbook_url: docs/runbook.md#penwatchfarmcredentialexpiring
      - alert: PenwatchRequestErrors
        expr: |
          job:penwatch_request_errors:rate5m / job:penwatch_requests:rate5m > 0.05
          unless on (namespace) max_over_time(site:penwatch_any:fault{site=""}[5m])
          unless on (namespace) max_over_time(namespace:penwatch_centre_down:fault[2m])
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            {{ $value | humanizePercentage }} of the requests to {{ $labels.job }} fail.
          runbook_url: docs/runbook.md#penwatchrequesterrors
      - alert: PenwatchTritonErrors
        expr: |
          sum by (namespace, model) (rate(nv_inference_request_failure{job="penwatch-triton"}[5m]))
          > 0.05 * sum by (namespace, model) (rate(nv_inference_request_success{job="penwatch-triton"}[5m]))
          unless on (namespace) site:penwatch_triton_down:fault{site=""}
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Triton fails some of the requests for {{ $labels.model }}.
          runbook_url: docs/runbook.md#penwatchtritonerrors
      - alert: PenwatchTritonQueueing
        expr: |
          sum by (namespace, model) (rate(nv_inference_queue_duration_us{job="penwatch-triton"}[5m])) / 1e6
          / sum by (namespace, model) (rate(nv_inference_request_success{job="penwatch-triton"}[5m])) > 0.1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: >-
            Requests for {{ $labels.model }} wait {{ $value | humanizeDuration }} in Triton's queue.
          runbook_url: docs/runbook.md#penwatchtritonqueueing
      - alert: PenwatchWebhookBacklog
        expr: max by (namespace, farm) (penwatch_webhook_backlog_age_seconds) > 600
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: >-
            An alert for {{ $labels.farm }} has waited {{ $value | humanizeDuration }} for a webhook.
          runbook_url: docs/runbook.md#penwatchwebhookbacklog

  - name: penwatch.drift
    interval: 5m
    rules:
      # The same hours of yesterday are the yardstick, as night and day differ.
      - alert: PenwatchConfidenceDrift
        expr: |
          avg_over_time(camera:penwatch_detection_confidence:mean5m[3h] offset 1d)
          - avg_over_time(camera:penwatch_detection_confidence:mean5m[3h]) > 0.15
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            The detector's mean score for {{ $labels.camera }} is {{ $value | printf "%.2f" }} below yesterday's.
          runbook_url: docs/runbook.md#penwatchconfidencedrift
      - alert: PenwatchHeadCountDrift
        expr: |
          abs(avg_over_time(camera:penwatch_head_count_seen:ratio5m[3h])
            - avg_over_time(camera:penwatch_head_count_seen:ratio5m[3h] offset 1d)) > 0.2
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: >-
            The animals that {{ $labels.camera }} sees differ from yesterday's by {{ $value | humanizePercentage }} of the head count.
          runbook_url: docs/runbook.md#penwatchheadcountdrift
