# The short way in: CMake does the building, under $(BUILD).
BUILD ?= build

.PHONY: all programs test sanitize lint clean

all: $(BUILD)/build.ninja
	ninja -C $(BUILD)

programs: all
	ninja -C $(BUILD) programs

test: programs
	tests/run $(BUILD)

# The engine's own memory use and threads. Generated code is not instrumented.
sanitize:
	$(MAKE) BUILD=$(BUILD)/address SANITIZE=address,undefined programs
	tests/run $(BUILD)/address tests/unit tests/device examples
	$(MAKE) BUILD=$(BUILD)/thread SANITIZE=thread programs
	tests/run $(BUILD)/thread tests/unit tests/device examples

lint: all
	tools/lint-c $(BUILD)

$(BUILD)/build.ninja:
	tools/install-packages
	cmake -G Ninja -S . -B $(BUILD) -DWEFT_SANITIZE=$(SANITIZE)

clean:
	rm -rf $(BUILD)
