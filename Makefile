PYTHON ?= python3
BIN := .venv/bin
PROTOS := $(sort $(wildcard protos/penwatch/v1/*.proto))
# buf comes from conda-forge unless you name your own: make lint BUF=buf
BUF ?= .stack/buf/bin/buf
# On shared cores, torch's threads spend most of their time waiting for one another.
PARALLEL_PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile
SERVERS := .stack/triton/ready .stack/servers/ready

.PHONY: demo test test-stack test-install test-real test-tensorrt test-cluster lint protos triton
.PHONY: images test-images ghost-yolo yolov4 bench bench-wide bench-platform bench-tracks

demo: .venv/base
	$(BIN)/penwatch simulate --out out/pen
	$(BIN)/penwatch analyze out/pen/video.mp4 --out out/report

test: .venv/dev
	$(PARALLEL_PYTEST)

test-stack: .venv/dev $(SERVERS) .stack/opencv4/ready .stack/helm/bin/helm .stack/prometheus/ready
	$(PARALLEL_PYTEST) -m stack

test-install: .venv/dev
	$(BIN)/pytest -m install

test-tensorrt: .venv/dev .stack/tensorrt/ready
	$(BIN)/pytest -m tensorrt

# CLIPS is the folder of real clips that docs/accuracy.md lists.
test-real: .venv/dev
	PENWATCH_CLIPS="$(CLIPS)" $(BIN)/pytest -m real

lint: .venv/dev $(filter .stack/%,$(BUF))
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BUF) lint protos

protos: .venv/dev
	$(BIN)/python -m grpc_tools.protoc -Iprotos \
		--include_source_info --descriptor_set_out=services/penwatch/v1/descriptors.binpb \
		--python_out=services --pyi_out=services --grpc_python_out=services $(PROTOS)

triton: .venv/dev .stack/triton/ready
	$(BIN)/python tests/stack/triton_server.py

# Images are named REGISTRY/penwatch:TAG. BUILD may also be `podman build` or `docker build`.
REGISTRY ?= localhost
TAG ?= 0.4.0
BUILD ?= buildah bud --layers --format docker
export REGISTRY TAG BUILD

# BASE replaces the base images, and MODELS the shipped model repository.
images:
	$(BUILD) $(BASE:%=--build-arg BASE=%) --file Containerfile --tag $(REGISTRY)/penwatch:$(TAG) .
	$(BUILD) $(BASE:%=--build-arg BASE=%) --build-arg SERVICES=$(REGISTRY)/penwatch:$(TAG) \
		--file Containerfile.models --tag $(REGISTRY)/penwatch-models:$(TAG) $(or $(MODELS),model_repository)

test-images: images .venv/dev .stack/servers/ready
	tests/cluster/images/build

# It needs KUBECONFIG, kubectl, and the images of test-images where the cluster finds them.
test-cluster: .venv/dev .stack/helm/bin/helm .stack/prometheus/ready
	PATH="$(CURDIR)/.stack/helm/bin:$$PATH" $(BIN)/pytest -m cluster tests/cluster

# The shipped detectors, from nothing. IMAGES is the corpus that the model cards describe.
ghost-yolo: .venv/dev
	$(BIN)/penwatch train starter "$(IMAGES)" --out runs/$@ --minutes 180
	$(BIN)/penwatch export runs/$@ --out model_repository

yolov4: .venv/dev
	$(BIN)/penwatch train starter "$(IMAGES)" --out runs/$@ --minutes 30 --network yolov4 --width 0.1875
	$(BIN)/penwatch export runs/$@ --out model_repository

bench: .venv/dev .peer/ready .stack/servers/ready
	$(BIN)/python benchmarks/speed.py

bench-wide: .venv/dev
	$(BIN)/python benchmarks/wide.py

bench-platform: .venv/dev $(SERVERS)
	$(BIN)/python benchmarks/latency.py
	$(BIN)/python benchmarks/history.py

# TRACKS holds the MOTChallenge folders that docs/accuracy.md lists.
bench-tracks: .venv/base .stack/trackers/ready
	.stack/trackers/bin/python benchmarks/tracks.py $(BIN)/penwatch "$(TRACKS)"

.venv/base: pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Penwatch needs Python 3.14 or later")'
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/dev: .venv/base
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@

# The wheel holds a real tritonserver. Its Python backend needs NumPy 1, which ends at Python 3.12.
.stack/triton/ready: .venv/base
	rm -rf .stack/triton
	micromamba create --yes --quiet --prefix $(CURDIR)/.stack/triton --channel conda-forge python=3.12 pip
	.stack/triton/bin/python -m pip install --quiet --no-deps nvidia-pytriton==0.7.0 'numpy<2' \
		"$$($(BIN)/python -m pip freeze | grep '^openvino==')"
	touch $@

# The reference for imported Darknet weights. OpenCV 5 no longer reads them.
.stack/opencv4/ready:
	$(PYTHON) -m venv .stack/opencv4
	.stack/opencv4/bin/python -m pip install --quiet 'opencv-python-headless>=4.10,<5'
	touch $@

# TensorRT for RTX parses a graph and builds an engine on a machine with no GPU.
.stack/tensorrt/ready:
	$(PYTHON) -m venv .stack/tensorrt
	.stack/tensorrt/bin/python -m pip install --quiet --no-deps \
		tensorrt-rtx-cu13-bindings==1.7.1.116 tensorrt-rtx-cu13-libs==1.7.1.116
	touch $@

.stack/trackers/ready:
	$(PYTHON) -m venv .stack/trackers
	.stack/trackers/bin/python -m pip install --quiet trackers==2.6.1 trackeval==1.3.0
	touch $@

.stack/servers/ready:
	rm -rf .stack/servers
	micromamba create --yes --quiet --prefix $(CURDIR)/.stack/servers --channel conda-forge \
		postgresql mediamtx seaweedfs grpcurl
	touch $@

.stack/helm/bin/helm:
	micromamba create --yes --quiet --prefix $(CURDIR)/.stack/helm --channel conda-forge kubernetes-helm

# conda-forge's Prometheus lacks promtool. Debian's is unpacked here, which needs no root.
APT := apt-get -qq -o Dir::State::Lists=$(CURDIR)/.stack/prometheus/apt -o Dir::Cache=$(CURDIR)/.stack/prometheus/apt
.stack/prometheus/ready:
	rm -rf $(@D) && mkdir -p $(@D)/apt/partial
	cd $(@D)/apt && $(APT) update && $(APT) download prometheus && dpkg-deb --extract *.deb ..
	rm -r $(@D)/apt
	touch $@

.stack/buf/bin/buf:
	micromamba create --yes --quiet --prefix $(CURDIR)/.stack/buf --channel conda-forge buf

# Ultralytics is AGPL, so it lives in an environment of its own and is only ever timed.
.peer/ready: benchmarks/peer-requirements.txt
	$(PYTHON) -m venv .peer
	.peer/bin/python -m pip install --quiet --requirement $<
	.peer/bin/python -m pip install --quiet --no-deps ultralytics==8.4.190 torchvision
	.peer/bin/python -m pip uninstall --quiet --yes openvino-telemetry
	touch $@
