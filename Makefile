# Static programs: the image has no libc.
export CGO_ENABLED ?= 0
# Property tests replay from a seed, so they need no files of past failures. 0 draws a new seed.
export RAPID_SEED ?= 1
export RAPID_NOFAILFILE ?= true
# Cached findings hold absolute paths, so a shared cache would report files of another checkout.
export GOLANGCI_LINT_CACHE ?= $(CURDIR)/bin/lint-cache

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
PLATFORMS ?= linux/amd64,linux/arm64
PKGS ?= ./...
APIS ?= ./pkg/apis/...
BENCH ?= ./bench/...
FUZZTIME ?= 2m
SEEDS ?= 20

CRDS := deploy/webhook/files/crds
CERT_MANAGER := hack/tools/certmanager
SCRIPTS = $(shell grep -rlE '^.!/.*sh$$' .ci hack)
GENERATED = $(CRDS)/* pkg/apis/*/*/zz_generated.*.go deploy/webhook/values.schema.json docs/reference/*

.PHONY: help build demo dev ui test test-ui test-race test-live test-peers test-upgrade test-faults fuzz bench bench-peers lint crds generate verify spark-recordings image tools helm3

help: ## List the targets
	@awk -F':.*## ' '/^[a-z-]+:.*## / { printf "%-18s %s\n", $$1, $$2 }' Makefile

build: ## Write bin/webhook and bin/usher
	go build -tags=grpcnotrace -o bin/ ./cmd/...

demo: tools ## Watch a real API server call Usher
	@go build -o bin/demo ./hack/demo && bin/demo

dev: tools ## Leave the demo running, with a kubeconfig
	@go build -o bin/demo ./hack/demo && bin/demo -stay

ui: tools ## Open the dashboard on the demo's control plane, with sample work
	@go build -o bin/demo ./hack/demo && bin/demo -ui -- $(ARGS)

# The e2e tests build the programs themselves, so a cached result could be stale.
test: tools helm3 ## Run the unit tests and e2e
	go test -count=1 -timeout 20m $(PKGS)

test-race: tools helm3 ## The same, with the race detector
	CGO_ENABLED=1 go test -race -count=1 -timeout 40m $(PKGS)

test-ui: tools ## Run the dashboard's tests in Chromium
	go test -tags browser -count=1 -timeout 20m ./e2e/ui $(ARGS)

test-live: ## Run e2e/live on the cluster that KUBECONFIG names (see CONTRIBUTING.md)
	USHER_HELM="$${USHER_HELM:-$$(hack/tool helm4)}" go test -tags live -count=1 -timeout 50m -v ./e2e/live $(ARGS)

# The tools are found out here, because the cluster has no route to other hosts.
PEERS = USHER_KUEUE="$$(hack/tool kueue)" USHER_KUEUE_SOURCE="$$(hack/tool kueue-source)" USHER_CONNECT_CLIENT="$$(hack/tool connect-client)" \
	USHER_TENSORFLOW="$$(hack/tool tensorflow)" USHER_TRAINING_SOURCE="$$(hack/tool training-operator-source)"
OPERATORS = USHER_SPARK_OPERATOR="$$(hack/tool spark-operator)" USHER_SPARK_OPERATOR_SOURCE="$$(hack/tool spark-operator-source)" \
	USHER_KATIB_SOURCE="$$(hack/tool katib-source)" USHER_KATIB_CONTROLLER="$$(hack/tool katib-controller)" USHER_POSTGRES="$$(hack/tool postgres)" \
	USHER_KATIB_DB_MANAGER="$$(hack/tool katib-db-manager)" USHER_KATIB_COLLECTOR="$$(hack/tool katib-collector)" USHER_GOPTUNA="$$(hack/tool katib-goptuna)"

test-peers: ## Run Usher with the real Spark operator, Katib, Kueue, Connect client and TensorFlow, in hack/cluster
	$(OPERATORS) $(PEERS) hack/cluster go test -tags live,peers -count=1 -timeout 90m -v ./e2e/live -run TestPeer $(ARGS)

bench-peers: ## Measure Usher beside the real Spark operator and Katib, in hack/cluster
	$(OPERATORS) hack/cluster go test -tags live,peers -timeout 90m -v ./e2e/live -run '^$$' -bench 'SparkOperator|Katib' -benchtime 1x $(ARGS)

test-upgrade: tools ## Upgrade from the first release, which is built from the git history
	go test -tags upgrade -count=1 -timeout 20m ./e2e/chart -run FirstRelease

test-faults: tools ## Run the fault scenario for SEEDS seeds
	go test -count=1 -timeout 60m -v ./e2e/faults -seeds $(SEEDS)

fuzz: ## Run each fuzz target for FUZZTIME
	hack/fuzz $(FUZZTIME)

bench: tools ## Run the benchmarks, each beside its baseline
	go test -p 1 -run '^$$' -bench . -benchtime 1x -timeout 60m -v $(BENCH)

lint: ## Run go vet, golangci-lint, shellcheck, ESLint and tsc
	go vet -tags browser,live,peers,record,upgrade $(PKGS)
	"$$(hack/tool golangci-lint)" run $(PKGS)
	go -C $(CERT_MANAGER) vet .
	lint=$$(hack/tool golangci-lint) && cd $(CERT_MANAGER) && "$$lint" run
	"$$(hack/tool shellcheck)" $(SCRIPTS)
	npm=$$(hack/tool npm) && cd internal/cli/dashboard && export PATH="$${npm%/*}:$$PATH" && npm ci --silent --ignore-scripts && npm run --silent lint

crds: ## Rewrite only the files that come from pkg/apis
	rm -rf bin/crds
	"$$(hack/tool controller-gen)" object crd:allowDangerousTypes=true,generateEmbeddedObjectMeta=true paths=$(APIS) output:crd:dir=bin/crds
	go run ./hack/crds bin/crds

generate: crds ## Rewrite the generated files
	go run ./hack/values
	$(MAKE) --no-print-directory build
	go run ./hack/usage bin/webhook bin/usher
	go test ./cmd/webhook -run TestTheReferenceListsEveryMetric -update

verify: ## Fail if a generated file or go.mod is out of date
	go mod tidy -diff
	go -C $(CERT_MANAGER) mod tidy -diff
	@before=$$(cksum $(GENERATED)) && $(MAKE) --no-print-directory generate && \
		if cksum $(GENERATED) | grep -vxF "$$before"; then echo "These were out of date and are now rewritten." >&2; exit 1; fi

spark-recordings: tools ## Record what the real spark-submit creates, for the differential test
	go test -tags record -count=1 -timeout 30m -v ./e2e/sparksubmit -run TestRecord

image: ## Build and push IMAGE for PLATFORMS
	$(if $(IMAGE),,$(error Name the image: make image IMAGE=registry.example/usher:v1))
	GOFLAGS=-trimpath go run ./hack/image -image '$(IMAGE)' -platforms '$(PLATFORMS)' -version '$(VERSION)'

# Installed here, and not by test packages that race each other.
tools:
	@hack/tool control-plane >/dev/null && hack/tool helm4 >/dev/null

helm3:
	@hack/tool helm3 >/dev/null
