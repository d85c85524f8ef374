// Registers the routines that src/rust exports.

#include <R.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>
#include <Rinternals.h>

SEXP gdiff_start(SEXP name, SEXP arguments, SEXP threads);
SEXP gdiff_poll(SEXP task);
SEXP gdiff_cancel(SEXP task);

static const R_CallMethodDef routines[] = {
    {"gdiff_start", (DL_FUNC)&gdiff_start, 3},
    {"gdiff_poll", (DL_FUNC)&gdiff_poll, 1},
    {"gdiff_cancel", (DL_FUNC)&gdiff_cancel, 1},
    {NULL, NULL, 0},
};

void attribute_visible R_init_gdiff(DllInfo *dll) {
    R_registerRoutines(dll, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
    R_forceSymbols(dll, TRUE);
}
