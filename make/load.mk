.PHONY: bench-load bench-soak

bench: bench-load bench-soak
bench-load: build ## Reads, slow clients and floods, at 1,000 nodes
	@scripts/install-packages.sh e2e load
	@PYTHONPATH=tests/e2e $(PYTHON) bench/load.py

bench-soak: build ## Twenty minutes of churn
	@scripts/install-packages.sh e2e
	@scripts/unpack-servers.sh build/servers
	@PATH="$$PATH:$(CURDIR)/build/servers/usr/bin" PYTHONPATH=tests/e2e $(PYTHON) bench/soak.py
