# Untested: this file has not been run on a Docker engine. docs/install.md shows how to use it.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /out/lookback ./cmd/lookback && mkdir /out/data

# It has no shell, but has the root certificates that sources and sinks need for TLS.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/lookback /usr/local/bin/lookback
COPY --from=build --chown=nonroot:nonroot /out/data /data
# An address beyond loopback needs LOOKBACK_PASSWORD, or LOOKBACK_PASSWORD_FILE, at the first start.
ENV LOOKBACK_DATA=/data LOOKBACK_LISTEN=0.0.0.0:5477 LOOKBACK_HTTP=0.0.0.0:5478
VOLUME /data
EXPOSE 5477 5478
ENTRYPOINT ["/usr/local/bin/lookback"]
CMD ["serve"]
