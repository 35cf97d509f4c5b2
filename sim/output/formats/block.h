/* The document model: all that people read is a sequence of blocks, each of styled spans. A block says what
 * it is, and terminal.h, html.h and markdown.h each lay it out. Its text has passed through plain_text(). */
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
    char *plain;
    Style style;
} Span;

typedef enum {
    BLOCK_VERDICT, /* the answer; its first span gives it its colour */
    BLOCK_HEADING,
    BLOCK_PARAGRAPH,
    BLOCK_ROW,          /* a label, and text in a column beside it */
    BLOCK_ITEM,         /* of a list */
    BLOCK_CODE,         /* a line to be copied, which is never broken */
    BLOCK_PREFORMATTED, /* a line that is laid out cell by cell, as in a chart */
    BLOCK_TABLE,        /* a span for each cell, row by row */
    BLOCK_GAP,          /* an empty line in a terminal */
    BLOCK_FOLD,         /* the end of the summary: a page has its plot here, and a comment stops */
} BlockKind;

typedef struct {
    BlockKind kind;
    GArray *spans;
    size_t label_spans; /* how many of the first are its label; in a table, its header */
    int depth;          /* of an item, from 1; any other block belongs to the last item of its depth */
    int margin, indent; /* in a terminal, the columns of its label and of its text */
    char *columns;      /* of a table, as for table_new() */
} Block;

/* Blocks are reference-counted. */
Block *block_new(BlockKind kind, int margin, int indent);
void block_unref(Block *block);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Block, block_unref)

void block_add(Block *block, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
void block_vadd(Block *block, Style style, const char *format, va_list arguments) G_GNUC_PRINTF(3, 0);

/* Before any other span. */
void block_add_label(Block *block, Style style, const char *text);

static inline const Span *block_span(const Block *block, size_t index)
{
    return &g_array_index(block->spans, Span, index);
}

typedef Block Table;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Table, block_unref)

/* A letter for each column: 'l' or 'r' to align it, 'w' for left and never shortened, or '+' for a remark
 * close behind the one before. */
Table *table_new(const char *columns);

/* Cells fill the rows from left to right. A table has a heading for each column, or none. */
void table_add_heading(Table *table, const char *text);
void table_add(Table *table, Style style, const char *format, ...) G_GNUC_PRINTF(3, 4);
