# Runs a package's visual tests. When snapshots change, it says why in the job's summary, and
# uploads a report and the new snapshots. vignette("testing", "gdiff") shows how to accept them.
#
# Copy this file to .github/workflows/. gdiff must be in the package's Suggests, and in its Remotes
# if you do not get it from a repository.
name: visual-tests

on:
  push:
    branches: [main, master]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    env:
      GITHUB_PAT: ${{ secrets.GITHUB_TOKEN }}
      NOT_CRAN: true
    steps:
      - uses: actions/checkout@v4

      - uses: r-lib/actions/setup-r@v2
        with:
          use-public-rspm: true

      # gdiff is compiled from Rust, and the runner's own Rust may be too old.
      - name: Update Rust
        run: rustup update stable --no-self-update

      # The library is cached even if the tests then fail, so gdiff is compiled only once.
      - uses: r-lib/actions/setup-r-dependencies@v2
        with:
          extra-packages: any::testthat, local::.
          cache: always

      - name: Test
        id: test
        shell: Rscript {0}
        run: testthat::test_local()

      - name: Explain the snapshots that changed
        if: failure() && steps.test.outcome == 'failure'
        shell: Rscript {0}
        run: |
          x <- gdiff::gdiffSnapshots()
          if (nrow(as.data.frame(x)) > 0) {
            why <- gdiff::gdiffExplain(x)
            gdiff::gdiffReport(x, file.path(Sys.getenv("RUNNER_TEMP"), "report.html"), why)
            summary <- gdiff::gdiffReport(x, tempfile(fileext = ".md"), why)
            file.append(Sys.getenv("GITHUB_STEP_SUMMARY"), summary)
          }

      - name: Upload the report
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: gdiff-report
          path: ${{ runner.temp }}/report.html
          if-no-files-found: ignore

      - name: Upload the snapshots
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: gdiff-snapshots
          path: tests/testthat/_snaps
          if-no-files-found: ignore
