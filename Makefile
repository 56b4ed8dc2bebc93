# The modules whose tests need no server, and those that only CI also runs.
MODULES := . openapi inbox archive/bucket otelbbsign cmd/bbsign examples/leases
EXTRA_MODULES := examples/frameworks e2e

GOLANGCI_LINT := $(CURDIR)/bin/golangci-lint-v2.15.0

# each runs a command in each of some modules, and stops at the first failure.
each = for module in $(1); do echo "== $$module"; (cd $$module && $(2)) || exit; done

.PHONY: help test test-extra race lint tidy-check pin generate generate-check bench

help: ## List the tasks
	@sed -n 's/^\([a-z-]*\):.*## /\1|/p' Makefile | awk -F'|' '{printf "%-16s%s\n", $$1, $$2}'

test: ## Run the tests; they need no server
	@$(call each,$(MODULES),go test ./...)

test-extra: ## Run the framework and end-to-end tests; they need Chromium
	@$(call each,$(EXTRA_MODULES),go test -count=1 -timeout 30m ./...)

race: ## Run the tests with the race detector
	@$(call each,$(MODULES) examples/frameworks,go test -race ./...)

lint: $(GOLANGCI_LINT) ## Run go vet and golangci-lint on source and tests
	@$(call each,$(MODULES) $(EXTRA_MODULES),go vet ./... && $(GOLANGCI_LINT) run)

tidy-check: ## Fail if a go.mod or go.sum is not tidy
	@$(call each,$(MODULES) $(EXTRA_MODULES),$(CURDIR)/.ci/from-checkout go mod tidy -diff)

pin: ## Make the modules that users install require the code that is committed here
	.ci/pin

generate: ## Generate code from the contract
	go generate ./...
	cd e2e && go generate ./...

generate-check: generate ## Fail if generation changes anything
	@changed=$$(git status --porcelain -- '*.gen.*') && echo "$$changed" && test -z "$$changed"

bench: ## Time the receiver against its peers
	for cores in 1 2; do GOMAXPROCS=$$cores go -C e2e test -run '^$$' -bench . -benchtime 31x ./speed || exit; done

$(GOLANGCI_LINT):
	GOBIN=$(@D) go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@$(lastword $(subst -, ,$(@F)))
	mv $(@D)/golangci-lint $@
