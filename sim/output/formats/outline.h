/* What a screen says, without its layout: sections of paragraphs, lists and tables. A screen that is given an
 * outline fills it, so that a page or a comment says the same as the terminal. All its text is plain text. */
#pragma once

#include "sim/output/formats/screen.h"

typedef struct {
    char *plain;
    Style style;
} Span;

typedef enum {
    BLOCK_HEADING,
    BLOCK_PARAGRAPH, /* the last span is the text, and any before it are its label */
    BLOCK_ITEM,      /* of a list */
    BLOCK_VERBATIM,  /* a line that may be copied */
    BLOCK_TABLE,     /* a span for each cell */
} BlockKind;

typedef struct {
    BlockKind kind;
    size_t section;      /* from 0; an empty line on the screen starts the next */
    GArray *spans;       /* never empty */
    const char *columns; /* of a table, as for table_new() */
} Block;

struct Outline {
    GArray *blocks;
    Block open;
};

Outline *outline_new(void);
void outline_free(Outline *outline);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Outline, outline_free)

GArray *spans_new(void);

void outline_add(Outline *outline, Style style, const char *plain);
/* Makes a block of the spans added since the last one. Without any, it starts a section. */
void outline_close(Outline *outline, BlockKind kind);

static inline const Block *outline_at(const Outline *outline, size_t index)
{
    return &g_array_index(outline->blocks, Block, index);
}

static inline const Span *block_span(const Block *block, size_t index)
{
    return &g_array_index(block->spans, Span, index);
}

/* Whether a table's first row names its columns. */
static inline bool block_has_header(const Block *block)
{
    return block_span(block, 0)->style == STYLE_FAINT;
}
