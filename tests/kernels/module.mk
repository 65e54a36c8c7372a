# kernels-COMPILER-LEVEL: -O2 for any processor of the architecture, -O3 for this one.
KERNEL_PROGRAMS := $(foreach compiler,gcc clang gfortran,$(foreach level,O2 O3,\
	$(BUILD)/tests/kernels-$(compiler)-$(level)))
TEST_PROGRAMS += $(KERNEL_PROGRAMS)

KERNEL_OBJECTS := $(BUILD)/obj/tests/kernels
KERNEL_FLAGS_O2 := -O2
KERNEL_FLAGS_O3 := -O3 -march=native

$(KERNEL_OBJECTS)/driver.o: MODULE_CFLAGS = -fopenmp

$(KERNEL_OBJECTS)/gcc-%.o: tests/kernels/kernels.c tests/kernels/kernels.h
	@mkdir -p $(@D)
	gcc -I. $(KERNEL_FLAGS_$*) -c -o $@ $<

$(KERNEL_OBJECTS)/clang-%.o: tests/kernels/kernels.c tests/kernels/kernels.h
	@mkdir -p $(@D)
	clang -I. $(KERNEL_FLAGS_$*) -c -o $@ $<

$(KERNEL_OBJECTS)/gfortran-%.o: tests/kernels/kernels.f90
	@mkdir -p $(@D)
	gfortran $(KERNEL_FLAGS_$*) -c -o $@ $<

$(filter %gfortran-O2 %gfortran-O3,$(KERNEL_PROGRAMS)): $(KERNEL_OBJECTS)/gcc-O2.o

$(KERNEL_PROGRAMS): $(BUILD)/tests/kernels-%: $(KERNEL_OBJECTS)/%.o $(KERNEL_OBJECTS)/driver.o
	@mkdir -p $(@D)
	$(LINK) -fopenmp -o $@ $^ $(GLIB_LIBS)

TEST_PROGRAMS += $(BUILD)/tests/turns
$(KERNEL_OBJECTS)/turns.o: MODULE_CFLAGS = -fopenmp
$(BUILD)/tests/turns: $(KERNEL_OBJECTS)/turns.o $(KERNEL_OBJECTS)/gcc-O3.o
	@mkdir -p $(@D)
	$(LINK) -fopenmp -o $@ $^ -lm
