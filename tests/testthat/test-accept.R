pages <- function(...) {
  function() {
    for (y in c(...)) {
      plot(y)
    }
  }
}
accept <- function(...) suppressMessages(gdiffAccept(...))

test_that("only the chosen files are accepted", {
  inScratch()
  x <- versus(pages(1, 2), pages(3, 4))
  expect_error(gdiffAccept(x), "which", class = "gdiff_error_argument")
  expect_error(gdiffAccept(x, TRUE), class = "gdiff_error_argument")
  expect_error(gdiffAccept(x, "f-009.png"), "no file named")
  expect_equal(accept(x, "f-002.png"), "f-002.png")
  expect_equal(statusOf(gdiffCompare()), c("different", "identical"))
  expect_length(list.files("Test"), 2)
})

test_that("a group is accepted by its rows", {
  inScratch()
  x <- versus(pages(1, 2), function() {
    for (y in 1:2) {
      plot(y, col = y, main = if (y == 1) "New")
    }
  })
  why <- gdiffExplain(x)
  accept(x, why[why$cause == "colour", ])
  expect_equal(statusOf(gdiffCompare()), c("different", "identical"))
})

test_that("new and removed pages are accepted, and a new page is then gdiff's", {
  inScratch()
  accept(versus(pages(1, 2), pages(1)), "f-002.png")
  expect_equal(list.files("Control"), "f-001.png")
  accept(versus(NULL, pages(1, 5)), "f-002.png")
  expect_equal(statusOf(gdiffCompare()), c("identical", "identical"))
  gdiffOutput(pages(1), "Control", "g")
  expect_equal(list.files("Control"), "g-001.png")
})

test_that("nothing is accepted if a file has changed since the comparison, or is broken", {
  inScratch()
  for (side in c("Control", "Test")) {
    x <- versus(pages(1, 2), pages(3, 4))
    drawnOn(png, pages(9))(file.path(side, "f-002.png"))
    before <- contentsOf("Control")
    expect_error(gdiffAccept(x, rowsOf(x)), "f-002.png.*changed since", class = "gdiff_error_stale")
    expect_equal(contentsOf("Control"), before)
    unlink(file.path(side, "f-002.png"))
  }
  file.create("Test/f-002.png", "Test/new.png")
  expect_error(
    gdiffAccept(gdiffCompare(), c("f-001.png", "f-002.png")),
    class = "gdiff_error_not_acceptable"
  )
  expect_error(gdiffAccept(gdiffCompare(), c("f-001.png", "new.png")), "empty")
  expect_equal(contentsOf("Control"), before)
})

test_that("PostScript that only Ghostscript can check is accepted", {
  needsProgram("gs")
  inScratch()
  Map(dir.create, c("Control", "Test"))
  writeLines(c("%!PS", "showpage"), "Control/a.ps")
  writeLines(c("%!PS", "9 9 9 9 rectfill showpage"), "Test/a.ps")
  accept(gdiffCompare(), "a.ps")
  expect_equal(statusOf(gdiffCompare()), "identical")
})
