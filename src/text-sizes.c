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

static void note_size(double x, double y, const pGEcontext style, pDevDesc device) {
    double exact = style->cex * style->ps, rounded = floor(exact + 0.5);
    if (!(rounded >= 1)) return;
    char note[32];
    snprintf(note, sizeof note, "\001size %.4f", exact / rounded);
    // In the default font, since others may write it in another form.
    char initial = style->fontfamily[0];
    int face = style->fontface;
    style->fontfamily[0] = '\0';
    style->fontface = 1;
    draw_native(x, y, note, 0, 0, style, device);
    style->fontfamily[0] = initial;
    style->fontface = face;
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
