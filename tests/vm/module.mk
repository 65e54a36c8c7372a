.PHONY: test-vm

$(BUILD)/vm/initrd: tests/vm/image.sh tests/vm/init.sh
	tests/vm/image.sh $(@D)

test-vm: test-programs $(BUILD)/vm/initrd
	@$(BATS) tests/vm/*.bats
