farms:
  - id: hill
    name: Hill Farm
    time_zone: Europe/London
    pens:
      - id: top
        name: Top shed, pen 3
        head_count: 12
        feeding_times: [07:30, 16:00]
        zones:
          feeder: [[0.1, 0], [0.9, 0], [0.9, 0.12], [0.1, 0.12]]
        thresholds:
          serious_fight_s: 8
        cameras:
          - id: north
            url: rtsp://192.168.1.20/stream1
            username: viewer
            password_env: NORTH_PASSWORD
            site: shed
          - id: gate
            url: http://192.168.1.21/video.mjpg
            site: shed
            pictures_only: true
      - id: low
        head_count: 9
        feeding: ad-lib
        cameras:
          - id: card            # no url, so its frames are pushed or uploaded
