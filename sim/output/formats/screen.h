/* Text for a terminal: paragraphs, tables and colour. All that is put on a screen passes through plain_text,
 * so the only control characters are its own. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum {
    STYLE_PLAIN,
    STYLE_BOLD,
    STYLE_FAINT,
    STYLE_GOOD,
    STYLE_WARNING,
    STYLE_BAD,
    STYLE_LOAD,
    STYLE_PODS,
    STYLE_LATENCY,
} Style;

typedef struct {
    int width; /* in cells */
    bool colour;
    bool full; /* leave nothing out to fit one screen */
} ScreenStyle;

typedef struct Outline Outline;

typedef struct {
    GString *text; /* borrowed */
    ScreenStyle style;
    int column;       /* of the cursor */
    Outline *outline; /* borrowed; if there is one, it is filled in place of `text` */
} Screen;

void screen_put(Screen *screen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void screen_move_to(Screen *screen, int column); /* with spaces; never backwards */
void screen_end_line(Screen *screen);

/* Goes on from the cursor, breaks lines between words, starts further lines at `indent` and ends the last. */
void screen_wrap(Screen *screen, Style style, int indent, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* Puts the text and ends the line, which is never broken, so that it can be copied. */
void screen_line(Screen *screen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);

/* An empty line and a heading. */
void screen_heading(Screen *screen, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A heading, then each of the sentences after a dash. Nothing if there are none. */
void screen_list(Screen *screen, const char *heading, Style style, const GPtrArray *sentences);

typedef struct Table Table;

/* A letter for each column: 'l' or 'r' to align it, 'w' for left and never shortened, or '+' for a remark
 * close behind the one before. */
Table *table_new(const char *columns);
void table_free(Table *table);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, table_free)

/* Cells fill the rows from left to right. */
void table_add(Table *table, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void table_draw(const Table *table, Screen *screen);
