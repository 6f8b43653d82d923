# A thin front for Meson, and for the scripts in tools/.
PREFIX ?= /usr/local
DEMO := examples/ppc64-sched.data

# Warnings are errors in CI only, so that a newer compiler's cannot stop a user.
.PHONY: all demo test lint docs bench fuzz cross install deb clean

all: build/build.ninja
	@ninja -C build

build/build.ninja:
	@tools/install-packages build
	meson setup build --prefix=$(PREFIX) $(if $(CI),--werror)

demo: all
	build/crosstrace --no-pager info -i $(DEMO)
	build/crosstrace --no-pager report -i $(DEMO) --percent-limit 15
	build/crosstrace --no-pager script -i $(DEMO) --time 3.47,3.51

test: all
	@tools/install-packages test
	@meson test -C build --print-errorlogs; status=$$?; tools/count-tests build && exit $$status

lint: build/build.ninja
	@tools/install-packages lint
	tools/lint

docs: all
	tools/reference markdown build/crosstrace > docs/commands.md

bench: all
	@tools/install-packages test peers bench
	[ -f build/bench-inputs/MANIFEST ] || bench/make-inputs build/bench-inputs
	bench/compare build/crosstrace build/bench-inputs $(AREAS)

fuzz:
	@tools/install-packages build fuzz emulation s390x armhf arm64 ppc64 ppc32 riscv64
	tools/fuzz $(or $(SECONDS),600) $(TARGETS)

cross:
	@[ -n "$(ARCH)" ] || cross/build
	@tools/install-packages build $(ARCH)
	cross/build $(ARCH)

install: all
	meson configure build --prefix=$(PREFIX)
	meson install -C build
	@[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ldconfig

deb:
	@tools/install-packages build deb
	packaging/build-deb

clean:
	rm -rf build
