# Build from the project's root: docker build -f docker/Dockerfile -t mftd-fe .
# The base may be any glibc system that has pixi, micromamba, mamba or conda.
ARG BASE_IMAGE=mambaorg/micromamba:2

FROM ${BASE_IMAGE} AS build
USER root
COPY . /opt/mftd
RUN /opt/mftd/docker/install

FROM ${BASE_IMAGE}
COPY --from=build /opt/mftd /opt/mftd
# Apptainer mounts the user's home folder, whose Python packages must not replace ours.
ENV PATH=/opt/mftd/.pixi/envs/runtime/bin:/usr/local/bin:/usr/bin:/bin PYTHONNOUSERSITE=1
USER 1000:1000
WORKDIR /data
ENTRYPOINT []
CMD ["mftd", "--help"]
