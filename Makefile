# A thin layer over the CMake presets. `make SETUP=:` installs and downloads nothing.
PRESET ?= default
SETUP ?= scripts/setup

.PHONY: all demo test configure clean

all: configure
	cmake --build --preset $(PRESET)

# The example has a fault, so the demo succeeds on exit status 1, and on no other.
demo: all
	build/bin/warpsafe check examples/early_break.cu; test $$? -eq 1
	@echo "warpsafe found the fault in the example."

test: all
	cmake --build --preset $(PRESET) --target unit_tests
	ctest --preset $(PRESET)

configure:
	@$(SETUP)
	cmake --preset $(PRESET) --log-level=WARNING

clean:
	rm -rf build
