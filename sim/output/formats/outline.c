#include "sim/output/formats/outline.h"

static void span_clear(void *span)
{
    g_free(((Span *)span)->plain);
}

static void block_clear(void *block)
{
    g_array_unref(((Block *)block)->spans);
}

GArray *spans_new(void)
{
    GArray *spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_array_set_clear_func(spans, span_clear);
    return spans;
}

Outline *outline_new(void)
{
    Outline *outline = g_new(Outline, 1);
    *outline = (Outline){g_array_new(FALSE, FALSE, sizeof(Block)), {.spans = spans_new()}};
    g_array_set_clear_func(outline->blocks, block_clear);
    return outline;
}

void outline_free(Outline *outline)
{
    g_array_unref(outline->blocks);
    block_clear(&outline->open);
    g_free(outline);
}

void outline_add(Outline *outline, Style style, const char *plain)
{
    const Span span = {g_strdup(plain), style};
    g_array_append_val(outline->open.spans, span);
}

void outline_close(Outline *outline, BlockKind kind)
{
    Block *open = &outline->open;
    if (open->spans->len == 0) {
        open->section += kind != BLOCK_TABLE;
        return;
    }
    open->kind = kind;
    if (kind != BLOCK_TABLE && open->section > 0 && block_span(open, 0)->style == STYLE_BOLD) {
        open->kind = BLOCK_HEADING;
    }
    g_array_append_val(outline->blocks, *open);
    *open = (Block){.section = open->section, .spans = spans_new()};
}
