# Every target installs what it needs first; see scripts/install-packages.sh.
SHELL := /bin/bash
JOBS ?= $(shell nproc)
WERROR ?= OFF
# Debian's own, since the test tools come from Debian's packages.
PYTHON ?= /usr/bin/python3

# Lets clones in other folders share one compiler cache.
export CCACHE_BASEDIR := $(CURDIR)
export CCACHE_NOHASHDIR := true

CONFIGURE = cmake -S . -G Ninja --log-level=WARNING -DWATTSHED_WERROR=$(WERROR)

.PHONY: build deb demo check sanitize e2e test lint lint-core format bench bench-core clean
.NOTPARALLEL:

build: ## The program, at build/wattshed
	@scripts/install-packages.sh build
	@$(CONFIGURE) -B build
	@cmake --build build -j $(JOBS) --target wattshed

deb: build ## The Debian package, in build/
	@scripts/install-packages.sh deb
	@cd build && cpack

demo: build ## The controller on an emulated testbed
	@build/wattshed demo

check: ## The fast tests
	@scripts/install-packages.sh build check
	@$(CONFIGURE) -B build -DWATTSHED_TESTS=ON
	@cmake --build build -j $(JOBS) --target wattshed unit_tests
	@ctest --test-dir build -j $(JOBS) --output-on-failure --no-tests=error

sanitize: ## The fast tests under AddressSanitizer and UndefinedBehaviorSanitizer
	@scripts/install-packages.sh build check
	@$(CONFIGURE) -B build-sanitize -DWATTSHED_TESTS=ON -DCMAKE_BUILD_TYPE=Debug -DWATTSHED_SANITIZERS=address,undefined
	@cmake --build build-sanitize -j $(JOBS) --target unit_tests
	@ctest --test-dir build-sanitize -j $(JOBS) --output-on-failure --no-tests=error

e2e: build ## The built program against real servers
	@scripts/install-packages.sh e2e deb
	@scripts/unpack-servers.sh build/servers
	@PATH="$$PATH:$(CURDIR)/build/servers/usr/bin" $(PYTHON) -m pytest tests/e2e --ignore tests/e2e/kubernetes --ignore tests/e2e/network

test: check sanitize e2e ## Every test

lint: lint-core ## Formatters, linters and type checkers

lint-core:
	@scripts/install-packages.sh build check e2e bench lint
	@$(CONFIGURE) -B build -DWATTSHED_TESTS=ON -DWATTSHED_BENCHMARKS=ON
	@PYTHON=$(PYTHON) JOBS=$(JOBS) scripts/lint.sh

format: ## Rewrites the code in the project's style
	@scripts/install-packages.sh lint
	@scripts/list-files.sh '*.cpp' '*.h' | xargs clang-format-19 -i

bench: bench-core ## The figures in docs/

bench-core: ## Those of the strategies and the controller; CASES=FOLDER takes your own cases
	@scripts/install-packages.sh build bench
	@$(CONFIGURE) -B build -DWATTSHED_BENCHMARKS=ON
	@cmake --build build -j $(JOBS) --target wattshed benchmarks
	@build/bench/greedy_bench
	@build/bench/optimize_bench
	@test -x build/bench-venv/bin/pip || $(PYTHON) -m venv --system-site-packages build/bench-venv
	@build/bench-venv/bin/pip install --quiet --requirement bench/requirements.txt
	@build/bench-venv/bin/python bench/quality.py build/wattshed --out build/bench $(if $(CASES),--cases "$(CASES)")
	@$(PYTHON) bench/resident_memory.py build/wattshed
	@$(PYTHON) bench/agent_cost.py build/wattshed
	@$(PYTHON) bench/simulated_days.py build/wattshed
	@$(PYTHON) bench/learned_curves.py build/wattshed
	@$(PYTHON) bench/supply_days.py build/wattshed
	@$(PYTHON) bench/broadcast.py build/wattshed

clean:
	rm -rf build build-sanitize

# Each part adds its own targets to `test`, `lint` and `bench`.
include $(sort $(wildcard make/*.mk))
