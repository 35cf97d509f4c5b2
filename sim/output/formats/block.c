#include "sim/output/formats/block.h"

#include <string.h>

#include "sim/output/formats/plain_text.h"

enum {
    CELL_WIDTH_MOST = 40
};

static void span_clear(void *span)
{
    g_free(((Span *)span)->plain);
}

static void block_clear(void *data)
{
    Block *block = data;
    g_array_unref(block->spans);
    g_free(block->columns);
}

Block *block_new(BlockKind kind, int margin, int indent)
{
    Block *block = g_rc_box_new(Block);
    *block = (Block){kind, g_array_new(FALSE, FALSE, sizeof(Span)), .margin = margin, .indent = indent};
    g_array_set_clear_func(block->spans, span_clear);
    return block;
}

void block_unref(Block *block)
{
    g_rc_box_release_full(block, block_clear);
}

void block_vadd(Block *block, Style style, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    const bool bounded = block->columns && block->columns[block->spans->len % strlen(block->columns)] != 'w';
    const Span span = {bounded ? plain_text_within(text, CELL_WIDTH_MOST) : plain_text(text), style};
    g_array_append_val(block->spans, span);
}

void block_add(Block *block, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    block_vadd(block, style, format, arguments);
    va_end(arguments);
}

void block_add_label(Block *block, Style style, const char *text)
{
    g_assert(block->label_spans == block->spans->len);
    block_add(block, style, "%s", text);
    block->label_spans++;
}

Table *table_new(const char *columns)
{
    g_assert(*columns);
    Table *table = block_new(BLOCK_TABLE, 0, 0);
    table->columns = g_strdup(columns);
    return table;
}

void table_add_heading(Table *table, const char *text)
{
    block_add_label(table, STYLE_FAINT, text);
}

void table_add(Table *table, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    block_vadd(table, style, format, arguments);
    va_end(arguments);
}
