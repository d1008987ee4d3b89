# The colorfast command. This image has not been built: only the go build line has been run.
FROM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /colorfast ./cmd/colorfast

# It has root certificates, time zones and /tmp, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /colorfast /usr/local/bin/colorfast
WORKDIR /work
ENTRYPOINT ["/usr/local/bin/colorfast"]
