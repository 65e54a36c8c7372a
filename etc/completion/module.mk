DATA += $(BUILD)/share/bash-completion/completions/nperf

$(BUILD)/share/bash-completion/completions/nperf: etc/completion/nperf.bash
	install -D -m 644 $< $@
