# Every service and the `penwatch` command. BASE needs Python 3.14 or later, with venv.
ARG BASE=docker.io/library/python:3.14-slim-bookworm

FROM $BASE AS requirements
COPY pyproject.toml /
RUN python3 -c 'import tomllib; p = tomllib.load(open("/pyproject.toml", "rb"))["project"]; \
print(*p["dependencies"], *p["optional-dependencies"]["triton"], sep="\n")' > /requirements.txt

# This layer changes only with the list of dependencies.
FROM $BASE AS libraries
COPY --from=requirements /requirements.txt /opt/penwatch/
RUN python3 -m venv /opt/penwatch \
 && /opt/penwatch/bin/pip install --no-cache-dir --quiet --requirement /opt/penwatch/requirements.txt

FROM libraries AS package
COPY . /source
RUN /opt/penwatch/bin/pip install --no-cache-dir --quiet --no-deps --prefix /installed /source

FROM libraries
COPY --from=package /installed /opt/penwatch
RUN install --directory --owner 10001 --group 10001 /data
ENV PATH=/opt/penwatch/bin:$PATH PENWATCH_DATA=/data HOME=/tmp
USER 10001:10001
ENTRYPOINT ["penwatch"]
CMD ["serve"]
