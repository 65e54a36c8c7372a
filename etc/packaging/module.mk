# "make deb" and "make rpm" build a copy of the sources, and leave the packages in build/packages.
.PHONY: deb rpm test-packages test-aarch64

PACKAGES_FOLDER := $(BUILD)/packages
TARBALL := $(PACKAGES_FOLDER)/nperf-$(VERSION).tar.gz
DEB_SOURCE := $(PACKAGES_FOLDER)/nperf-$(VERSION)

# The inner make gets the choice of libraries through the environment, and has a build tree of its
# own. A Slurm outside /usr comes from no package that ours could depend on.
PACKAGE_ENVIRONMENT = env -u MAKEFLAGS -u BUILD -u DESTDIR -u prefix \
	SLURM_RELEASE="$$(cat $(SLURM_RELEASE))" SITE_SLURM=$(filter-out /usr,$(SLURM_PREFIX))

$(TARBALL): FORCE
	@mkdir -p $(@D)
	tar --create --gzip --file=$@ --transform='s,^,nperf-$(VERSION)/,' \
		$(filter-out build $(firstword $(subst /, ,$(BUILD))),$(wildcard *))

deb: $(TARBALL) $(SLURM_RELEASE)
	rm -rf $(DEB_SOURCE) $(PACKAGES_FOLDER)/nperf_*
	tar --extract --file=$< --directory=$(PACKAGES_FOLDER)
	cp -r etc/packaging/debian $(DEB_SOURCE)
	sed -i "s/@VERSION@/$(VERSION)-1+slurm$$(cat $(SLURM_RELEASE))/; s/@DATE@/$$(date -R)/" \
		$(DEB_SOURCE)/debian/changelog
	$(PACKAGE_ENVIRONMENT) env --chdir=$(DEB_SOURCE) dpkg-buildpackage --build=binary --no-sign
	rm -rf $(DEB_SOURCE)

rpm: $(TARBALL) $(SLURM_RELEASE)
	$(PACKAGE_ENVIRONMENT) rpmbuild -bb etc/packaging/nperf.spec $(RPM_FLAGS) \
		--define 'nperf_version $(VERSION)' --define '_topdir $(abspath $(PACKAGES_FOLDER))/rpm' \
		$(foreach folder,_sourcedir _rpmdir,--define '$(folder) $(abspath $(PACKAGES_FOLDER))')

# Slow, since each of these builds the whole tree anew.
test-packages:
	@$(PROVE) --comments --exec 'bats --tap' tests/packaging/*.bats

SYSROOT ?= $(abspath $(BUILD))/aarch64/sysroot

test-aarch64:
	scripts/sysroot.sh arm64 $(SYSROOT)
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/aarch64 WITH_LIKWID=0 SLURM_PREFIX=$(SYSROOT)/usr \
		CC='aarch64-linux-gnu-gcc --sysroot=$(SYSROOT)' AR=aarch64-linux-gnu-ar \
		PKG_CONFIG=$(SYSROOT)/pkg-config EMULATOR='qemu-aarch64 -L $(SYSROOT)' all test-unit
