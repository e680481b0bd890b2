FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags=-s -o /intentd ./cmd/intentd

# This base has certificates and time zones, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /intentd /usr/local/bin/intentd
# Mount intents/, and intentd.yaml if you have one, here.
WORKDIR /etc/intentd
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/intentd"]
# This address needs INTENTD_TOKENS to be set.
CMD ["serve", "--addr", ":8080", "--json"]
