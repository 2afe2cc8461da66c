# The short way in: CMake does the building, under $(BUILD).
BUILD ?= build

.PHONY: all programs test clean

all: $(BUILD)/build.ninja
	ninja -C $(BUILD)

programs: all
	ninja -C $(BUILD) programs

test: programs
	tests/run $(BUILD)

$(BUILD)/build.ninja:
	tools/install-packages
	cmake -G Ninja -S . -B $(BUILD)

clean:
	rm -rf $(BUILD)
