// pdf() rounds font sizes to whole points, which would hide a small change of size. This has
// it follow each string with a note of what was lost: see load/portable/sizes.rs in the engine.

#include <math.h>
#include <stdio.h>

#include <Rinternals.h>
// After Rinternals.h, which it needs.
#include <R_ext/GraphicsEngine.h>

typedef void (*DrawText)(double x, double y, const char *text, double angle, double justification,
                         const pGEcontext style, pDevDesc device);

// The same for every pdf() device.
static DrawText draw_native, draw_utf8;

typedef struct {
    double x, y;
    char text[32];
    R_GE_gcontext style;
    pDevDesc device;
} Note;

static SEXP draw_note(void *data) {
    Note *note = data;
    draw_native(note->x, note->y, note->text, 0, 0, &note->style, note->device);
    return R_NilValue;
}

static void note_size(double x, double y, const pGEcontext style, pDevDesc device) {
    double exact = style->cex * style->ps, rounded = floor(exact + 0.5);
    if (!(rounded >= 1)) return;
    Note note = {x, y, "", *style, device};
    snprintf(note.text, sizeof note.text, "\001size %.4f", exact / rounded);
    // In the default font, since others may write it in another form.
    note.style.fontfamily[0] = '\0';
    note.style.fontface = 1;
    // A path holds one string at most. pdf() then drops the note, and need not tell the user.
    SEXP caught = PROTECT(Rf_mkString("warning"));
    R_tryCatch(draw_note, &note, caught, NULL, NULL, NULL, NULL);
    UNPROTECT(1);
}

static void noted_native(double x, double y, const char *text, double angle, double justification,
                         const pGEcontext style, pDevDesc device) {
    draw_native(x, y, text, angle, justification, style, device);
    note_size(x, y, style, device);
}

static void noted_utf8(double x, double y, const char *text, double angle, double justification,
                       const pGEcontext style, pDevDesc device) {
    draw_utf8(x, y, text, angle, justification, style, device);
    note_size(x, y, style, device);
}

// The current device must be a pdf() that has just been opened.
SEXP gdiff_note_text_sizes(void) {
    pDevDesc device = GEcurrentDevice()->dev;
    draw_native = device->text;
    draw_utf8 = device->textUTF8;
    device->text = noted_native;
    device->textUTF8 = noted_utf8;
    return R_NilValue;
}
