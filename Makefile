LAB := testdata/lab/openstack
# For example: make conformance SCENARIOS='quota-*' JUDGE=--capture
SCENARIOS ?= *
WAYS ?= plan,member
JUDGE ?=

.PHONY: build test bench lint conformance

build:
	go build -o bin/tffit ./cmd/tffit

test:
	go test ./...

# Needs conftest and GNU time on the PATH.
bench: build
	go run ./internal/bench

lint:
	.ci/run lint

# Needs `$(LAB)/lab install` once. The lab stays up afterwards.
conformance: build
	$(LAB)/lab up
	$(LAB)/trial judge --checker bin/tffit --ways $(WAYS) $(JUDGE) $(addprefix $(LAB)/scenarios/,$(SCENARIOS))
