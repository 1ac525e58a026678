rtspTransports: [tcp]
rtmp: false
hls: false
webrtc: false
srt: false
authInternalUsers:
  - {user: viewer, pass: of-the-tests, permissions: [{action: read}]}
paths:
  pen: {alwaysAvailable: true, alwaysAvailableFile: /meal.mp4}
