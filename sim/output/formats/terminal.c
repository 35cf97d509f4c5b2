#include "sim/output/formats/terminal.h"

#include <string.h>

#include "sim/output/formats/plain_text.h"

static const char *const STYLE_CODES[] = {
    [STYLE_BOLD] = "1", [STYLE_FAINT] = "2", [STYLE_GOOD] = "32", [STYLE_WARNING] = "33",
    [STYLE_BAD] = "31", [STYLE_LOAD] = "34", [STYLE_PODS] = "36", [STYLE_LATENCY] = "35",
};

typedef struct {
    GString *text;
    bool colour;
    Style style;
    int column;
    int spaces;        /* written only once a word follows, so that no line ends in one */
    int width, indent; /* a line breaks before `width`, and goes on at `indent` */
} Cursor;

static void set_style(Cursor *cursor, Style style)
{
    if (cursor->colour && style != cursor->style) {
        g_string_append(cursor->text, cursor->style == STYLE_PLAIN ? "" : "\033[0m");
        if (style != STYLE_PLAIN) {
            g_string_append_printf(cursor->text, "\033[%sm", STYLE_CODES[style]);
        }
    }
    cursor->style = style;
}

static void move_to(Cursor *cursor, int column)
{
    cursor->spaces = MAX(cursor->spaces, column - cursor->column);
}

static void end_line(Cursor *cursor)
{
    set_style(cursor, STYLE_PLAIN);
    g_string_append_c(cursor->text, '\n');
    cursor->column = cursor->spaces = 0;
}

/* `tail` is the width of what follows its last word without a space. */
static void put(Cursor *cursor, const Span *span, int tail)
{
    g_auto(GStrv) words = g_strsplit(span->plain, " ", -1);
    for (size_t i = 0; words[i]; i++) {
        cursor->spaces += i > 0;
        if (!*words[i]) {
            continue;
        }
        const int width = plain_text_width(words[i]);
        if (cursor->spaces > 0 && cursor->column > cursor->indent &&
            cursor->column + cursor->spaces + width + (words[i + 1] ? 0 : tail) > cursor->width) {
            end_line(cursor);
            move_to(cursor, cursor->indent);
        }
        g_string_append_printf(cursor->text, "%*s", cursor->spaces, "");
        set_style(cursor, span->style);
        g_string_append(cursor->text, words[i]);
        cursor->column += cursor->spaces + width;
        cursor->spaces = 0;
    }
}

static void put_table(Cursor *cursor, const Table *table)
{
    const size_t columns = strlen(table->columns);
    g_assert(columns > 0 && table->spans->len % columns == 0);
    g_autofree int *widths = g_new0(int, columns);
    for (size_t i = 0; i < table->spans->len; i++) {
        widths[i % columns] = MAX(widths[i % columns], plain_text_width(block_span(table, i)->plain));
    }
    int edge = 0;
    for (size_t i = 0; i < table->spans->len; i++) {
        const Span *cell = block_span(table, i);
        const char kind = table->columns[i % columns];
        const int width = widths[i % columns];
        edge += width == 0 ? 0 : kind == '+' ? 1 : 2;
        move_to(cursor, kind == 'r' ? edge + width - plain_text_width(cell->plain) : edge);
        put(cursor, cell, 0);
        edge += width;
        if ((i + 1) % columns == 0) {
            end_line(cursor);
            edge = 0;
        }
    }
}

static int tail_after(const Block *block, size_t index)
{
    const char *next = index + 1 < block->spans->len ? block_span(block, index + 1)->plain : "";
    g_autofree char *word = g_strndup(next, strcspn(next, " "));
    return plain_text_width(word);
}

static void put_line(Cursor *cursor, const Block *block, int width)
{
    move_to(cursor, block->margin);
    if (block->kind == BLOCK_ITEM && block->label_spans == 0) {
        put(cursor, &(Span){"-", block_span(block, 0)->style}, 0);
    }
    for (size_t i = 0; i < block->spans->len; i++) {
        if (i == block->label_spans) {
            cursor->width = width;
            move_to(cursor, MAX(block->indent, cursor->column + (i > 0)));
        }
        put(cursor, block_span(block, i), tail_after(block, i));
    }
    end_line(cursor);
}

void terminal_append(GString *text, const Block *block, int width, bool colour)
{
    Cursor cursor = {.text = text, .colour = colour, .width = INT_MAX, .indent = block->indent};
    switch (block->kind) {
    case BLOCK_HEADING:
        end_line(&cursor);
        G_GNUC_FALLTHROUGH;
    case BLOCK_VERDICT:
    case BLOCK_PARAGRAPH:
    case BLOCK_ROW:
    case BLOCK_ITEM:
        put_line(&cursor, block, width);
        break;
    case BLOCK_CODE:
    case BLOCK_PREFORMATTED:
    case BLOCK_GAP:
        put_line(&cursor, block, INT_MAX);
        break;
    case BLOCK_TABLE:
        put_table(&cursor, block);
        break;
    case BLOCK_FOLD:
        break;
    }
}
