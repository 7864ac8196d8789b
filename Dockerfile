# The report service. The gate itself needs a project's tools, and has no image.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags='-s -w' -o /diffgate-server ./cmd/diffgate-server && mkdir -p /home/diffgate-data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /diffgate-server /usr/local/bin/
# The default of --data, so that every command finds the database.
COPY --from=build --chown=nonroot:nonroot /home/diffgate-data /home/nonroot/diffgate-data
WORKDIR /home/nonroot
VOLUME /home/nonroot/diffgate-data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/diffgate-server"]
CMD ["serve", "--listen", ":8080"]
