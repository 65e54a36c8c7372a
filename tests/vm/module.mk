.PHONY: test-vm

$(BUILD)/vm/initrd: tests/vm/image.sh tests/vm/init.sh
	tests/vm/image.sh $(@D)

test-vm: test-programs $(BUILD)/vm/initrd
	@NPERF_BUILD=$(abspath $(BUILD)) prove --exec 'bats --tap' tests/vm/*.bats
