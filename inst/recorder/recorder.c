// The portable device's recorder: an R graphics device that appends each call's arguments to a
// display list, and writes that to a file for each page. The engine reads the list, and
// load/portable/recording.rs there describes it.
//
// This is one file of plain C, because any R from 3.5 on must be able to build it alone.

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define R_NO_REMAP
#include <R.h>
#include <Rinternals.h>
// These need Rinternals.h.
#include <R_ext/GraphicsEngine.h>
#include <R_ext/Rdynload.h>
#include <R_ext/Visibility.h>

// The newest graphics engine whose every call is recorded. A test builds with an older one.
#ifndef NEWEST_ENGINE
#define NEWEST_ENGINE 17
#endif
#define HAS_ENGINE(version) (R_GE_version >= version && NEWEST_ENGINE >= version)

// The display list

typedef struct {
    char *bytes;
    size_t length, capacity;
} Buffer;

typedef struct {
    double width, mitre;
    int32_t colour, fill, pattern, dashes, cap, join;
} Pen;

typedef struct {
    Buffer list;
    Buffer header;
    // The paths of the font files that this page holds, each ended by a zero.
    Buffer fonts;
    char *prefix, *suffix, *family;
    int pages, definitions;
    // Where this page starts in the list, and where the groups that outlive it may start.
    size_t page_start, groups_start;
    int has_groups;
    Pen pen;
    int has_pen;
} Recorder;

static void append(Buffer *buffer, const void *bytes, size_t length) {
    if (length == 0) return;
    if (buffer->length + length > buffer->capacity) {
        size_t capacity = 2 * (buffer->length + length) + 4096;
        buffer->bytes = R_Realloc(buffer->bytes, capacity, char);
        buffer->capacity = capacity;
    }
    memcpy(buffer->bytes + buffer->length, bytes, length);
    buffer->length += length;
}

static Recorder *recorder_of(pDevDesc device) { return device->deviceSpecific; }

static void put(pDevDesc device, const void *bytes, size_t length) {
    append(&recorder_of(device)->list, bytes, length);
}

static void put_call(pDevDesc device, char call) { put(device, &call, 1); }

#define PUT(device, type, ...)                 \
    do {                                       \
        type values[] = {__VA_ARGS__};         \
        put(device, values, sizeof values);    \
    } while (0)

static void put_string(pDevDesc device, const char *string) {
    PUT(device, int32_t, (int32_t)strlen(string));
    put(device, string, strlen(string));
}

static void put_points(pDevDesc device, int count, const double *x, const double *y) {
    PUT(device, int32_t, count);
    put(device, x, count * sizeof(double));
    put(device, y, count * sizeof(double));
}

// Starts a call that paints with the pen, which is recorded only when it changes.
static void put_painting(pDevDesc device, char call, const pGEcontext style) {
    Recorder *recorder = recorder_of(device);
    Pen pen = {style->lwd, style->lmitre, style->col, style->fill, -1,
               style->lty, style->lend,   style->ljoin};
#if HAS_ENGINE(13)
    if (style->patternFill != R_NilValue) pen.pattern = Rf_asInteger(style->patternFill);
#endif
    if (!recorder->has_pen || memcmp(&pen, &recorder->pen, sizeof pen) != 0) {
        put_call(device, 'S');
        put(device, &pen, sizeof pen);
        recorder->pen = pen;
        recorder->has_pen = 1;
    }
    put_call(device, call);
}

// Pages

// A file that cannot be written whole lacks its last byte, which the engine looks for.
static int write_page(Recorder *recorder) {
    if (recorder->pages == 0) return 1;
    size_t size = strlen(recorder->prefix) + strlen(recorder->suffix) + 16;
    char *path = R_Calloc(size, char);
    snprintf(path, size, "%s-%03d%s", recorder->prefix, recorder->pages, recorder->suffix);
    FILE *file = fopen(path, "wb");
    R_Free(path);
    if (file == NULL) return 0;
    if (fwrite(recorder->header.bytes, recorder->header.length, 1, file) == 1 &&
        fwrite(recorder->list.bytes, recorder->list.length, 1, file) == 1) {
        fputc('.', file);
    }
    fclose(file);
    return 1;
}

static void new_page(const pGEcontext style, pDevDesc device) {
    Recorder *recorder = recorder_of(device);
    if (!write_page(recorder)) Rf_error("cannot write a page to '%s'", recorder->prefix);
    // A later page can use a group, so the pages since the groups were released are kept.
    Buffer *list = &recorder->list;
    size_t dropped = recorder->has_groups ? recorder->groups_start : list->length;
    list->length -= dropped;
    if (list->length > 0) memmove(list->bytes, list->bytes + dropped, list->length);
    recorder->groups_start = 0;
    recorder->page_start = list->length;
    recorder->fonts.length = 0;
    recorder->has_pen = 0;
    recorder->pages++;
    put_call(device, 'N');
    PUT(device, int32_t, style->fill);
}

static void close_device(pDevDesc device) {
    Recorder *recorder = recorder_of(device);
    int is_written = write_page(recorder);
    R_Free(recorder->list.bytes);
    R_Free(recorder->header.bytes);
    R_Free(recorder->fonts.bytes);
    R_Free(recorder->prefix);
    R_Free(recorder->suffix);
    R_Free(recorder->family);
    R_Free(recorder);
    if (!is_written) Rf_error("cannot write the portable device's last page");
}

static void size(double *left, double *right, double *bottom, double *top, pDevDesc device) {
    *left = device->left;
    *right = device->right;
    *bottom = device->bottom;
    *top = device->top;
}

static void ignore_switch(pDevDesc device) {}

static void ignore_mode(int mode, pDevDesc device) {}

// Shapes

static void clip(double x0, double x1, double y0, double y1, pDevDesc device) {
    put_call(device, 'C');
    PUT(device, double, x0, y0, x1, y1);
}

static void circle(double x, double y, double radius, const pGEcontext style, pDevDesc device) {
    put_painting(device, 'c', style);
    PUT(device, double, x, y, radius);
}

static void rect(double x0, double y0, double x1, double y1, const pGEcontext style,
                 pDevDesc device) {
    put_painting(device, 'r', style);
    PUT(device, double, x0, y0, x1, y1);
}

static void polyline(int count, double *x, double *y, const pGEcontext style, pDevDesc device) {
    put_painting(device, 'l', style);
    put_points(device, count, x, y);
}

static void line(double x0, double y0, double x1, double y1, const pGEcontext style,
                 pDevDesc device) {
    polyline(2, (double[]){x0, x1}, (double[]){y0, y1}, style, device);
}

static void path(double *x, double *y, int rings, int *counts, Rboolean is_winding,
                 const pGEcontext style, pDevDesc device) {
    put_painting(device, 'p', style);
    PUT(device, int32_t, is_winding, rings);
    for (int ring = 0, start = 0; ring < rings; start += counts[ring++]) {
        put_points(device, counts[ring], x + start, y + start);
    }
}

static void polygon(int count, double *x, double *y, const pGEcontext style, pDevDesc device) {
    path(x, y, 1, &count, TRUE, style, device);
}

static void raster(unsigned int *cells, int columns, int rows, double x, double y, double width,
                   double height, double angle, Rboolean interpolate, const pGEcontext style,
                   pDevDesc device) {
    put_call(device, 'i');
    PUT(device, double, x, y, width, height, angle);
    PUT(device, int32_t, columns, rows, interpolate);
    put(device, cells, (size_t)columns * rows * sizeof *cells);
}

// Text

// The engine's table of the bundled fonts: see load/fonts/metrics.rs there.
static SEXP metrics = NULL;
enum { FAMILY_WORDS, WORD_FAMILIES, LETTERS };
enum { SYMBOL_STYLE = 5, SERIF_FACE = 4, UNITS_PER_EM = 2048 };

// The measurements of the letters from `first` up to the next entry's, in all faces in turn.
typedef struct {
    int32_t first, width, ascent, descent;
} Letters;

static const char *family_of(const pGEcontext style, pDevDesc device) {
    if (style->fontface == SYMBOL_STYLE) return "serif";
    return style->fontfamily[0] != '\0' ? style->fontfamily : recorder_of(device)->family;
}

static int face_of(const pGEcontext style, pDevDesc device) {
    if (style->fontface == SYMBOL_STYLE) return SERIF_FACE;
    char family[sizeof style->fontfamily];
    snprintf(family, sizeof family, "%s", family_of(style, device));
    for (char *letter = family; *letter != '\0'; letter++) {
        if (*letter >= 'A' && *letter <= 'Z') *letter += 'a' - 'A';
    }
    int face = style->fontface >= 1 && style->fontface <= 4 ? style->fontface - 1 : 0;
    SEXP words = VECTOR_ELT(metrics, FAMILY_WORDS);
    for (int i = 0; i < Rf_length(words); i++) {
        if (strstr(family, CHAR(STRING_ELT(words, i))) != NULL) {
            return 4 * INTEGER(VECTOR_ELT(metrics, WORD_FAMILIES))[i] + face;
        }
    }
    return face;
}

static const Letters *look_up(int face, int32_t letter) {
    SEXP table = VECTOR_ELT(metrics, LETTERS);
    const Letters *entries = (const Letters *)INTEGER(table);
    int32_t key = face << 21 | (letter & 0x1FFFFF);
    int low = 0, high = Rf_length(table) / 4;
    while (high - low > 1) {
        int middle = (low + high) / 2;
        *(entries[middle].first <= key ? &low : &high) = middle;
    }
    return &entries[low];
}

static double points_per_unit(const pGEcontext style) {
    return style->cex * style->ps / UNITS_PER_EM;
}

static void measure_letter(int letter, const pGEcontext style, double *ascent, double *descent,
                           double *width, pDevDesc device) {
    // R gives a code point as a negative number, and asks about the font with a zero.
    const Letters *found = look_up(face_of(style, device), letter == 0 ? 'M' : abs(letter));
    *ascent = found->ascent * points_per_unit(style);
    *descent = found->descent * points_per_unit(style);
    *width = found->width * points_per_unit(style);
}

static double measure_text(const char *string, const pGEcontext style, pDevDesc device) {
    int face = face_of(style, device);
    double width = 0;
    for (const unsigned char *byte = (const unsigned char *)string; *byte != 0;) {
        uint32_t letter = *byte & (*byte < 0x80 ? 0x7F : *byte < 0xE0 ? 0x1F : *byte < 0xF0 ? 0xF : 7);
        while ((*++byte & 0xC0) == 0x80) letter = letter << 6 | (*byte & 0x3F);
        width += look_up(face, letter & 0x1FFFFF)->width;
    }
    return width * points_per_unit(style);
}

static void text(double x, double y, const char *string, double angle, double anchor,
                 const pGEcontext style, pDevDesc device) {
    put_call(device, 't');
    PUT(device, double, x, y, angle, anchor, style->cex * style->ps);
    PUT(device, int32_t, style->col, face_of(style, device), style->fontface == SYMBOL_STYLE);
    put_string(device, family_of(style, device));
    put_string(device, string);
}

// What later engines add

static inline void refuse_newer_engine(void) {
    Rf_error("the figure uses a part of R's graphics engine %d that this gdiff cannot record. "
             "Upgrade gdiff, or draw on another device",
             R_GE_version);
}

#if HAS_ENGINE(13)

// Patterns, masks and the like come as R objects, to which a later engine can add properties.
static void check_engine(void) {
    if (R_GE_version > NEWEST_ENGINE) refuse_newer_engine();
}

// Patterns, clipping paths and masks

static SEXP evaluate(void *call) { return Rf_eval(call, R_GlobalEnv); }

static void end_content(void *device) { put_call(device, '}'); }

// Records what an R function draws, for the call that follows to use.
static void put_content(pDevDesc device, SEXP draw) {
    check_engine();
    SEXP call = PROTECT(draw == R_NilValue ? draw : Rf_lang1(draw));
    put_call(device, '{');
    R_ExecWithCleanup(evaluate, call, end_content, device);
    UNPROTECT(1);
}

// Starts a definition, and returns its number.
static int define(pDevDesc device, char call, int setting) {
    int number = recorder_of(device)->definitions++;
    put_call(device, call);
    PUT(device, int32_t, number, setting);
    return number;
}

static void put_stops(pDevDesc device, SEXP gradient, int count, double (*offset)(SEXP, int),
                      rcolor (*colour)(SEXP, int)) {
    PUT(device, int32_t, count);
    for (int i = 0; i < count; i++) {
        PUT(device, double, offset(gradient, i));
        PUT(device, rcolor, colour(gradient, i));
    }
}

static SEXP set_pattern(SEXP pattern, pDevDesc device) {
    if (pattern == R_NilValue) return R_NilValue;
    check_engine();
    int number = 0;
    switch (R_GE_patternType(pattern)) {
    case R_GE_linearGradientPattern:
        number = define(device, 'L', R_GE_linearGradientExtend(pattern));
        PUT(device, double, R_GE_linearGradientX1(pattern), R_GE_linearGradientY1(pattern),
            R_GE_linearGradientX2(pattern), R_GE_linearGradientY2(pattern));
        put_stops(device, pattern, R_GE_linearGradientNumStops(pattern), R_GE_linearGradientStop,
                  R_GE_linearGradientColour);
        break;
    case R_GE_radialGradientPattern:
        number = define(device, 'R', R_GE_radialGradientExtend(pattern));
        PUT(device, double, R_GE_radialGradientCX1(pattern), R_GE_radialGradientCY1(pattern),
            R_GE_radialGradientR1(pattern), R_GE_radialGradientCX2(pattern),
            R_GE_radialGradientCY2(pattern), R_GE_radialGradientR2(pattern));
        put_stops(device, pattern, R_GE_radialGradientNumStops(pattern), R_GE_radialGradientStop,
                  R_GE_radialGradientColour);
        break;
    case R_GE_tilingPattern:
        put_content(device, R_GE_tilingPatternFunction(pattern));
        number = define(device, 'T', R_GE_tilingPatternExtend(pattern));
        PUT(device, double, R_GE_tilingPatternX(pattern), R_GE_tilingPatternY(pattern),
            R_GE_tilingPatternWidth(pattern), R_GE_tilingPatternHeight(pattern));
        break;
    default:
        refuse_newer_engine();
    }
    return Rf_ScalarInteger(number);
}

// Puts a clipping path or a mask in force: the one that `known` refers to, or else a new one.
static SEXP apply(pDevDesc device, char definition, char use, SEXP draw, SEXP known, int setting) {
    int number = known == R_NilValue ? -1 : Rf_asInteger(known);
    if (draw == R_NilValue) {
        number = -1;
    } else if (number < 0) {
        put_content(device, draw);
        number = define(device, definition, setting);
    }
    put_call(device, use);
    PUT(device, int32_t, number);
    return Rf_ScalarInteger(number);
}

// Before engine 15, there was only the first fill rule and the first kind of mask.
#if HAS_ENGINE(15)
#define SETTING_OF(draw, accessor) (draw == R_NilValue ? 1 : accessor(draw))
#else
#define SETTING_OF(draw, accessor) 1
#endif

static SEXP set_clip_path(SEXP draw, SEXP known, pDevDesc device) {
    return apply(device, 'K', 'k', draw, known, SETTING_OF(draw, R_GE_clipPathFillRule));
}

static SEXP set_mask(SEXP draw, SEXP known, pDevDesc device) {
    return apply(device, 'M', 'm', draw, known, SETTING_OF(draw, R_GE_maskType));
}

static void ignore_release(SEXP known, pDevDesc device) {}

#endif
#if HAS_ENGINE(15)

// Groups, and paths made of other shapes

static SEXP define_group(SEXP source, int operation, SEXP destination, pDevDesc device) {
    put_content(device, destination);
    put_content(device, source);
    recorder_of(device)->has_groups = 1;
    return Rf_ScalarInteger(define(device, 'G', operation));
}

static void use_group(SEXP known, SEXP transform, pDevDesc device) {
    static const double identity[] = {1, 0, 0, 0, 1, 0};
    put_call(device, 'u');
    PUT(device, int32_t, Rf_asInteger(known));
    put(device, transform == R_NilValue ? identity : REAL(transform), sizeof identity);
}

static void release_group(SEXP known, pDevDesc device) {
    Recorder *recorder = recorder_of(device);
    if (known == R_NilValue) {
        recorder->has_groups = 0;
        recorder->groups_start = recorder->page_start;
    }
}

// A `rule` of zero leaves the path unfilled.
static void paint_path(SEXP draw, int rule, int is_stroked, const pGEcontext style,
                       pDevDesc device) {
    put_content(device, draw);
    put_painting(device, 'P', style);
    PUT(device, int32_t, rule, is_stroked);
}

static void stroke(SEXP draw, const pGEcontext style, pDevDesc device) {
    paint_path(draw, 0, 1, style, device);
}

static void fill(SEXP draw, int rule, const pGEcontext style, pDevDesc device) {
    paint_path(draw, rule, 0, style, device);
}

static void fill_and_stroke(SEXP draw, int rule, const pGEcontext style, pDevDesc device) {
    paint_path(draw, rule, 1, style, device);
}

// Lists the values from 1 to `last` as supported.
static void support(SEXP capabilities, int capability, int last) {
    SET_VECTOR_ELT(capabilities, capability, Rf_allocVector(INTSXP, last));
    for (int i = 0; i < last; i++) INTEGER(VECTOR_ELT(capabilities, capability))[i] = i + 1;
}

static SEXP list_capabilities(SEXP capabilities) {
    support(capabilities, R_GE_capability_patterns, R_GE_tilingPattern);
    support(capabilities, R_GE_capability_clippingPaths, 1);
    support(capabilities, R_GE_capability_masks, R_GE_luminanceMask);
    support(capabilities, R_GE_capability_compositing, R_GE_compositeExclusion);
    support(capabilities, R_GE_capability_transformations, 1);
    support(capabilities, R_GE_capability_paths, 1);
#if HAS_ENGINE(16)
    support(capabilities, R_GE_capability_glyphs, 1);
#endif
#if HAS_ENGINE(17)
    support(capabilities, R_GE_capability_variableFonts, 1);
#endif
    return capabilities;
}

#endif
#if HAS_ENGINE(16)

// Glyphs

// The engine may run on another machine, so each page holds the font files that it uses.
static void put_font_file(pDevDesc device, const char *path) {
    Buffer *known = &recorder_of(device)->fonts;
    for (size_t at = 0; at < known->length; at += strlen(known->bytes + at) + 1) {
        if (strcmp(known->bytes + at, path) == 0) return;
    }
    FILE *file = fopen(R_ExpandFileName(path), "rb");
    if (file == NULL) Rf_error("cannot read the font file '%s'", path);
    put_call(device, 'F');
    put_string(device, path);
    char block[16384];
    int32_t length;
    do {
        length = (int32_t)fread(block, 1, sizeof block, file);
        PUT(device, int32_t, length);
        put(device, block, length);
    } while (length > 0);
    fclose(file);
    append(known, path, strlen(path) + 1);
}

static void glyphs(int count, int *ids, double *x, double *y, SEXP font, double size, int colour,
                   double angle, pDevDesc device) {
    check_engine();
    put_font_file(device, R_GE_glyphFontFile(font));
    put_call(device, 'g');
    put_string(device, R_GE_glyphFontFile(font));
    PUT(device, double, size, angle);
    PUT(device, int32_t, R_GE_glyphFontIndex(font), colour);
#if HAS_ENGINE(17)
    PUT(device, int32_t, R_GE_glyphFontNumVar(font));
    for (int i = 0; i < R_GE_glyphFontNumVar(font); i++) {
        put_string(device, R_GE_glyphFontVarAxis(font, i));
        PUT(device, double, R_GE_glyphFontVarValue(font, i));
    }
#else
    PUT(device, int32_t, 0);
#endif
    put_points(device, count, x, y);
    put(device, ids, count * sizeof *ids);
}

#endif

// Opening the device

#if HAS_ENGINE(16)
#define LAST_KNOWN_FIELD glyph
#elif HAS_ENGINE(15)
#define LAST_KNOWN_FIELD capabilities
#elif HAS_ENGINE(14)
#define LAST_KNOWN_FIELD deviceClip
#endif

// R skips a call that a device does not know, so the slots of a later engine's calls raise errors.
static void trap_unknown_calls(pDevDesc device) {
#if R_GE_version > NEWEST_ENGINE
    void (*trap)(void) = refuse_newer_engine;
    size_t slot = offsetof(DevDesc, LAST_KNOWN_FIELD) / sizeof trap + 1;
    for (; slot < offsetof(DevDesc, reserved) / sizeof trap; slot++) {
        memcpy((char *)device + slot * sizeof trap, &trap, sizeof trap);
    }
#endif
}

static void set_calls(pDevDesc device) {
    device->activate = device->deactivate = ignore_switch;
    device->mode = ignore_mode;
    device->newPage = new_page;
    device->close = close_device;
    device->size = size;
    device->clip = clip;
    device->circle = circle;
    device->rect = rect;
    device->line = line;
    device->polyline = polyline;
    device->polygon = polygon;
    device->path = path;
    device->raster = raster;
    device->metricInfo = measure_letter;
    device->strWidth = device->strWidthUTF8 = measure_text;
    device->text = device->textUTF8 = text;
#if HAS_ENGINE(13)
    device->deviceVersion = R_GE_version;
    device->setPattern = set_pattern;
    device->setClipPath = set_clip_path;
    device->setMask = set_mask;
    device->releasePattern = device->releaseClipPath = device->releaseMask = ignore_release;
#endif
#if HAS_ENGINE(15)
    device->defineGroup = define_group;
    device->useGroup = use_group;
    device->releaseGroup = release_group;
    device->stroke = stroke;
    device->fill = fill;
    device->fillStroke = fill_and_stroke;
    device->capabilities = list_capabilities;
#endif
#if HAS_ENGINE(16)
    device->glyph = glyphs;
#endif
    trap_unknown_calls(device);
}

// Lengths are in points from the top left, and text is spaced as on R's own devices.
static void describe(pDevDesc device, double width, double height, double pointsize) {
    device->right = device->clipRight = width;
    device->bottom = device->clipBottom = height;
    device->ipr[0] = device->ipr[1] = 1.0 / 72;
    device->cra[0] = 0.9 * pointsize;
    device->cra[1] = 1.2 * pointsize;
    device->xCharOffset = 0.49;
    device->yCharOffset = 0.3333;
    device->yLineBias = 0.2;
    device->startps = pointsize;
    device->startfont = 1;
    device->gamma = device->startgamma = 1;
    device->canClip = TRUE;
    device->canHAdj = 1;
    device->hasTextUTF8 = device->wantSymbolUTF8 = device->useRotatedTextInContour = TRUE;
    device->haveTransparency = device->haveRaster = 2;
    device->haveTransparentBg = 3;
    device->haveCapture = device->haveLocator = 1;
}

static char *copy_of(const char *string) { return strcpy(R_Calloc(strlen(string) + 1, char), string); }

// `sizes` are the width, the height and the font size in points, and the pixels to the inch.
// `colours` are the foreground and the background.
static SEXP gdiff_open_recorder(SEXP prefix, SEXP suffix, SEXP sizes, SEXP colours, SEXP family) {
    if (metrics == NULL) Rf_error("the portable device has no fonts");
    R_CheckDeviceAvailable();
    int foreground = Rf_RGBpar(colours, 0), background = Rf_RGBpar(colours, 1);
    Recorder *recorder = R_Calloc(1, Recorder);
    recorder->prefix = copy_of(Rf_translateChar(STRING_ELT(prefix, 0)));
    recorder->suffix = copy_of(CHAR(STRING_ELT(suffix, 0)));
    recorder->family = copy_of(CHAR(STRING_ELT(family, 0)));
    static const char signature[] = "gdiff display list\n";
    append(&recorder->header, signature, strlen(signature));
    append(&recorder->header, REAL(sizes), 4 * sizeof(double));

    // R frees it with free().
    pDevDesc device = calloc(1, sizeof *device);
    if (device == NULL) Rf_error("there is no memory for a device");
    device->deviceSpecific = recorder;
    device->startcol = foreground;
    device->startfill = background;
    describe(device, REAL(sizes)[0], REAL(sizes)[1], REAL(sizes)[2]);
    set_calls(device);
    GEaddDevice2(GEcreateDevDesc(device), "gdiff_portable");
    return R_NilValue;
}

// Takes the table of the fonts. Returns whether this was built for the engine that runs it.
static SEXP gdiff_start_recorder(SEXP table) {
    R_PreserveObject(table);
    if (metrics != NULL) R_ReleaseObject(metrics);
    metrics = table;
    return Rf_ScalarLogical(R_GE_getVersion() == R_GE_version);
}

void attribute_visible R_init_gdiffrecorder(DllInfo *dll) {
    static const R_CallMethodDef routines[] = {
        {"gdiff_open_recorder", (DL_FUNC)&gdiff_open_recorder, 5},
        {"gdiff_start_recorder", (DL_FUNC)&gdiff_start_recorder, 1},
        {NULL, NULL, 0},
    };
    R_registerRoutines(dll, NULL, routines, NULL, NULL);
    R_useDynamicSymbols(dll, FALSE);
}
