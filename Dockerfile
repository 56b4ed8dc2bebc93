# The bbsign command as one static binary, run by a user who is not root.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
ARG TARGETOS TARGETARCH
COPY . /src
WORKDIR /src/cmd/bbsign
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -o /bbsign . && mkdir /data

# This base has root certificates, time zones and a writable /tmp, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /bbsign /bbsign
COPY --from=build --chown=65532:65532 /data /data
USER 65532:65532
WORKDIR /data
ENTRYPOINT ["/bbsign"]
