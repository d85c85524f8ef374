# Everything that these targets make goes under .work/ and target/.
export CARGO_TARGET_DIR ?= $(CURDIR)/target
export PATH := $(PATH):$(HOME)/.cargo/bin
LIBRARY := $(CURDIR)/.work/library
WITH_GDIFF := R_LIBS="$(LIBRARY)"
SEED ?= 1

.PHONY: demo test install docs lint format check bench dist fuzz

demo: install
	$(WITH_GDIFF) Rscript tools/demo.R

test: install
	tools/setup.sh test
	cargo test --release --locked --workspace
	$(WITH_GDIFF) NOT_CRAN=true Rscript tools/test.R $(TESTS)

install:
	tools/setup.sh
	mkdir -p "$(LIBRARY)"
	R CMD INSTALL --library="$(LIBRARY)" .

docs: install
	tools/setup.sh develop
	$(WITH_GDIFF) Rscript -e 'roxygen2::roxygenise(load_code = "installed")'
	$(WITH_GDIFF) Rscript tools/readme-picture.R
	python3 tools/copyrights.py > inst/COPYRIGHTS

lint:
	cargo fmt --all --check
	rustfmt --check --edition 2024 src/rust/engine/fuzz/targets/*.rs
	cargo check --release --locked --workspace --all-targets
	cargo clippy --release --locked --workspace --all-targets -- -D warnings
	Rscript -e 'lints <- lintr::lint_dir(); print(lints); quit(status = length(lints) > 0)'
	@# R lets one file's function silently replace another's.
	! grep -hoE '^[[:alnum:]._]+ <-' R/*.R | sort | uniq -d | grep .
	for dir in inst/report inst/web; do \
		tsc --allowJs --checkJs --noEmit --strict --target es2020 \
			--lib es2020,dom,dom.iterable $$dir/*.js || exit 1; \
	done

format:
	cargo fmt --all
	air format .

check:
	tools/setup.sh test
	tools/check.sh

bench: install
	tools/setup.sh bench
	$(WITH_GDIFF) Rscript bench/run.R $(SEED) $(BENCH)

dist:
	tools/setup.sh test
	tools/dist.sh

fuzz: install
	tools/fuzz.sh
