# docs/install.md says how to build and run this.
FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN go build -trimpath -ldflags="-s -w -X main.version=$VERSION" -o /out/streamsql ./cmd/streamsql \
 && go run ./packaging/notices > /out/NOTICES

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 7432 --user-group --home-dir /var/lib/streamsql --shell /usr/sbin/nologin streamsql \
 && install -d -m 750 -o streamsql -g streamsql /var/lib/streamsql
COPY --from=build /out/streamsql /usr/bin/
COPY --from=build /out/NOTICES /src/LICENSE /usr/share/doc/streamsql/

USER 7432:7432
# The default data directory is under the working one.
WORKDIR /var/lib/streamsql
VOLUME /var/lib/streamsql
# Nothing outside reaches a container's loopback. On this address the server refuses to start until it has a password.
ENV STREAMSQL_LISTEN=0.0.0.0:7432
EXPOSE 7432
ENTRYPOINT ["streamsql"]
CMD ["serve"]
