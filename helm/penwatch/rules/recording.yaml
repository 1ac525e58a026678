# Every registry replica exports the whole fleet, so each rule takes `max` over them before any sum.
# The centre is the site with no name. The windows need a scrape every 15 seconds.
groups:
  - name: penwatch.cameras
    interval: 15s
    rules:
      # Replicas that were scraped a moment apart may disagree, and a camera has one state.
      - record: camera:penwatch_state:current
        expr: |
          topk by (namespace, camera) (
            1, max by (namespace, farm, site, camera, state) (penwatch_camera_state))
      - record: site:penwatch_cameras:count
        expr: count by (namespace, farm, site, state) (camera:penwatch_state:current)
      - record: camera:penwatch_frames_decoded:rate1m
        expr: max by (namespace, farm, site, camera) (rate(penwatch_camera_frames_decoded_total[1m]))
      - record: camera:penwatch_frames_analysed:rate1m
        expr: max by (namespace, farm, site, camera) (rate(penwatch_camera_frames_analysed_total[1m]))
      - record: camera:penwatch_frames_dropped:rate1m
        expr: max by (namespace, farm, site, camera) (rate(penwatch_camera_frames_dropped_total[1m]))
      - record: site:penwatch_frames_dropped:rate1m
        expr: sum by (namespace, site) (camera:penwatch_frames_dropped:rate1m)
      - record: site:penwatch_frames_due:rate1m
        expr: |
          sum by (namespace, site) (camera:penwatch_frames_analysed:rate1m)
          + site:penwatch_frames_dropped:rate1m
      # Ages are as at the scrape, so the time since then is not counted against a camera.
      - record: camera:penwatch_last_frame_age_seconds:min
        expr: |
          min by (namespace, farm, site, camera) (
            timestamp(penwatch_camera_last_frame_timestamp_seconds)
            - penwatch_camera_last_frame_timestamp_seconds)
      - record: camera:penwatch_history_age_seconds:min
        expr: |
          min by (namespace, farm, site, camera) (
            timestamp(penwatch_camera_last_recorded_timestamp_seconds)
            - penwatch_camera_last_recorded_timestamp_seconds)
      # 1 or 0 for each camera whose history we owe. An offline or dark camera gives us nothing.
      - record: camera:penwatch_stale:bool
        expr: |
          (camera:penwatch_history_age_seconds:min > bool 60)
          and on (namespace, camera) (
            camera:penwatch_state:current{state=~"live|waiting"}
            or camera:penwatch_state:current{state="unreported", site=""})
      - record: camera:penwatch_detection_confidence:mean5m
        expr: |
          max by (namespace, farm, site, camera) (
            rate(penwatch_camera_detection_confidence_sum[5m])
            / (rate(penwatch_camera_detection_confidence_count[5m]) > 0))
      - record: camera:penwatch_animals_seen:mean5m
        expr: |
          max by (namespace, farm, site, camera) (
            rate(penwatch_camera_detection_confidence_count[5m])
            / (rate(penwatch_camera_frames_tracked_total[5m]) > 0))
      - record: camera:penwatch_head_count_seen:ratio5m
        expr: |
          camera:penwatch_animals_seen:mean5m
          / max by (namespace, farm, site, camera) (penwatch_camera_expected_animals)

  - name: penwatch.pipeline
    interval: 15s
    rules:
      - record: site_stage:penwatch_stage_duration_seconds_bucket:rate5m
        expr: |
          sum without (replica) (max by (namespace, farm, site, replica, stage, le) (
            rate(penwatch_stage_duration_seconds_bucket[5m])))
      - record: site_stage:penwatch_stage_failures:rate1m
        expr: |
          sum without (replica) (max by (namespace, farm, site, replica, stage) (
            rate(penwatch_stage_failures_total[1m])))
      - record: site_stage:penwatch_stage_failures:ratio1m
        expr: |
          site_stage:penwatch_stage_failures:rate1m
          / (site_stage:penwatch_stage_failures:rate1m
            + sum without (replica) (max by (namespace, farm, site, replica, stage) (
              rate(penwatch_stage_duration_seconds_count[1m]))) > 0)
      - record: site:penwatch_capture_to_record_seconds_bucket:rate5m
        expr: |
          sum without (replica) (max by (namespace, farm, site, replica, le) (
            rate(penwatch_capture_to_record_seconds_bucket[5m])))
      - record: site:penwatch_frames_recorded:rate5m
        expr: sum without (le) (site:penwatch_capture_to_record_seconds_bucket:rate5m{le="+Inf"})
      - record: site:penwatch_frames_late:rate5m
        expr: |
          site:penwatch_frames_recorded:rate5m
          - sum without (le) (site:penwatch_capture_to_record_seconds_bucket:rate5m{le="5.0"})
      - record: site:penwatch_heartbeat_age_seconds:min
        expr: |
          min by (namespace, farm, site) (
            timestamp(penwatch_ingest_last_heartbeat_timestamp_seconds)
            - penwatch_ingest_last_heartbeat_timestamp_seconds)
      - record: replica:penwatch_spool_age_seconds:max
        expr: max by (namespace, farm, site, replica) (penwatch_spool_age_seconds)
      - record: replica:penwatch_spool_fill:ratio
        expr: |
          max by (namespace, farm, site, replica) (
            penwatch_spool_bytes / (penwatch_spool_limit_bytes > 0))
      - record: job:penwatch_requests:rate5m
        expr: |
          sum by (namespace, job) (
            rate(penwatch_rpcs_total[5m]) or rate(penwatch_http_requests_total[5m]))
      - record: job:penwatch_request_errors:rate5m
        expr: |
          sum by (namespace, job) (
            rate(penwatch_rpcs_total{code=~"INTERNAL|UNAVAILABLE"}[5m])
            or rate(penwatch_http_requests_total{code=~"5.."}[5m]))

  # Each series exists only while its fault does. An alert about a symptom stays silent while a
  # fault explains it, so one cause is one page, whatever Alertmanager's configuration is.
  - name: penwatch.faults
    interval: 15s
    rules:
      - record: job:penwatch_targets_up:sum
        expr: sum by (namespace, job) (up{job=~"penwatch-.+"})
      # A workload with no pods has no targets, so it is remembered for a day. Triton is not
      # missed while the centre's detector calls work: it has been replaced, or only its scrape fails.
      - record: job:penwatch_down:fault
        expr: |
          group by (namespace, job) (max_over_time(job:penwatch_targets_up:sum[1d]))
          unless job:penwatch_targets_up:sum > 0
          unless on (namespace, job) label_replace(
            site_stage:penwatch_stage_failures:ratio1m{stage="detect", site=""} <= 0.5,
            "job", "penwatch-triton", "", "")
      - record: namespace:penwatch_database_down:fault
        expr: group by (namespace) (max by (namespace) (penwatch_database_up) == 0)
      # These stop every site. The others stop only the cameras that the centre reads.
      - record: namespace:penwatch_centre_down:fault
        expr: |
          group by (namespace) (
            job:penwatch_down:fault{job=~"penwatch-(registry|welfare|gateway)"}
            or namespace:penwatch_database_down:fault)
      # Its callers' view also finds one that is at a farm, or that is ready and fails every call.
      - record: site:penwatch_triton_down:fault
        expr: |
          group by (namespace, farm, site) (
            job:penwatch_down:fault{job="penwatch-triton"}
            or site_stage:penwatch_stage_failures:ratio1m{stage="detect"} > 0.5)
      - record: site_stage:penwatch_failing:fault
        expr: |
          group by (namespace, farm, site, stage) (
            site_stage:penwatch_stage_failures:ratio1m{stage!="detect"} > 0.5)
      # A site that has never been heard from is not yet installed.
      - record: site:penwatch_uplink_down:fault
        expr: |
          group without (state) (site:penwatch_cameras:count{state="unreported", site!=""})
          unless ignoring (state) site:penwatch_cameras:count{state=~"live|offline|unusable|waiting"}
          and on (namespace, site) site:penwatch_heartbeat_age_seconds:min
      - record: site:penwatch_cameras_down:fault
        expr: |
          group without (state) (site:penwatch_cameras:count{state="offline"} > 1)
          unless ignoring (state) site:penwatch_cameras:count{state=~"live|unusable|waiting"}
      - record: namespace:penwatch_many_farms_down:fault
        expr: |
          count by (namespace) (site:penwatch_uplink_down:fault or site:penwatch_cameras_down:fault) >= 3
          > count by (namespace) (
            group without (state) (site:penwatch_cameras:count{state!~"paused|idle"})) / 2
      - record: site:penwatch_any:fault
        expr: |
          group by (namespace, site) (
            job:penwatch_down:fault
            or site:penwatch_triton_down:fault
            or site_stage:penwatch_failing:fault
            or site:penwatch_uplink_down:fault
            or (site:penwatch_cameras:count and on (namespace) namespace:penwatch_centre_down:fault))
      # From a fault until the backlog that it left has been sent.
      - record: site:penwatch_recovering:fault
        expr: |
          site:penwatch_any:fault
          or (site:penwatch_recovering:fault
            and on (namespace, site) replica:penwatch_spool_age_seconds:max > 60)
