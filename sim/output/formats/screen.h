/* Where a command says its result, block by block: as text for a terminal, or as a document for a report. One
 * function draws both, so a page or a comment says what the terminal says. */
#pragma once

#include "sim/output/formats/block.h"

typedef struct {
    int width; /* in cells */
    bool colour;
    bool full; /* leave nothing out to fit one screen */
} ScreenStyle;

typedef struct {
    GString *text;       /* borrowed; gets each block as a terminal shows it. Or NULL */
    GPtrArray *document; /* borrowed; gets each Block, and must unref them. Or NULL */
    ScreenStyle style;
    Block *line; /* the one that screen_put() has begun, or NULL */
    int column;  /* where that ends */
} Screen;

/* Takes over the block. Each function below is a short way to build one and add it. */
void screen_add(Screen *screen, Block *block);

/* `word` may be NULL; then the sentence has the style. */
void screen_verdict(Screen *screen, Style style, const char *word, const char *sentence);

void screen_heading(Screen *screen, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* A paragraph. A line that screen_put() has begun becomes its label, which makes it a row. */
void screen_wrap(Screen *screen, Style style, int indent, const char *format, ...) G_GNUC_PRINTF(4, 5);

/* A row whose text starts at `column`. */
void screen_row(Screen *screen, Style label_style, const char *label, int column, const char *format, ...)
    G_GNUC_PRINTF(5, 6);

/* A heading, then an item for each of the sentences. Nothing if there are none. */
void screen_list(Screen *screen, const char *heading, Style style, const GPtrArray *sentences);
void screen_item(Screen *screen, Style style, const char *sentence);

/* Any number of lines. */
void screen_code(Screen *screen, int indent, const char *code);

void table_draw(const Table *table, Screen *screen);
void screen_gap(Screen *screen);
void screen_fold(Screen *screen);

/* A preformatted line, piece by piece. One without any piece is a gap. */
void screen_put(Screen *screen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void screen_move_to(Screen *screen, int column); /* with spaces; never backwards */
void screen_end_line(Screen *screen);

/* The last piece, and the end of the line. */
void screen_line(Screen *screen, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
