apiVersion: v2
name: penwatch
description: Sheep welfare monitoring from pen cameras
type: application
version: 0.4.0
appVersion: 0.4.0
# For the preStop sleep action.
kubeVersion: ">=1.30.0-0"
