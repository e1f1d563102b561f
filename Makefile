# Each target installs what it lacks, through .ci/install.

VERSION  ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
PACKAGES ?= ./...
# The race detector needs a C compiler. CI never goes without it.
RACE     ?= $(if $(CI)$(shell command -v "$$(CGO_ENABLED=1 go env CC)"),-race)

CONFORMANCE := internal/provider/conformance

export CGO_ENABLED := 0
export ELOWEN_TOOLS ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/elowen/tools
WITH_TOOLS := PATH="$$PATH:$$ELOWEN_TOOLS/bin"

.PHONY: build run test lint generate conformance bench chaos

build:
	go build -ldflags "-X main.version=$(VERSION)" -o bin/elowen ./cmd/elowen

# If the install fails, the daemon either has a database in its configuration or says what it needs.
run: build
	@[ -n "$$ELOWEN_DATABASE_URL" ] || .ci/install postgresql || true
	exec bin/elowen serve

test:
	@.ci/install postgresql rg pdftotext
	$(WITH_TOOLS) go run ./internal/testkit/pgtest/shared \
		env CGO_ENABLED=$(if $(RACE),1,0) go test $(RACE) -timeout 15m $(TESTFLAGS) $(PACKAGES)

lint:
	@.ci/install golangci-lint
	go vet ./...
	$(WITH_TOOLS) golangci-lint run --allow-parallel-runners ./...
	cd $(CONFORMANCE) && go vet ./... && $(WITH_TOOLS) golangci-lint run --allow-parallel-runners ./...

generate: bin/sqlc
	bin/sqlc generate --file internal/store/sqlc.yaml
	go run ./internal/api/describe > docs/openapi.json

conformance:
	cd $(CONFORMANCE) && go test ./...

bench: build
	@.ci/install postgresql
	go run ./cmd/elowen-bench $(BENCHFLAGS)

chaos: build
	@.ci/install postgresql
	go run ./cmd/elowen-bench chaos $(CHAOSFLAGS)

bin/sqlc: internal/tools/go.mod internal/tools/go.sum
	cd internal/tools && go build -o ../../bin/sqlc github.com/sqlc-dev/sqlc/cmd/sqlc
