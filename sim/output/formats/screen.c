#include "sim/output/formats/screen.h"

#include "sim/output/formats/plain_text.h"
#include "sim/output/formats/terminal.h"

/* In a function whose last named parameter is `format`. */
#define ADD_FORMATTED(block, style)                                                                          \
    do {                                                                                                     \
        va_list arguments;                                                                                   \
        va_start(arguments, format);                                                                         \
        block_vadd(block, style, format, arguments);                                                         \
        va_end(arguments);                                                                                   \
    } while (0)

void screen_add(Screen *screen, Block *block)
{
    g_assert(!screen->line);
    if (screen->text) {
        terminal_append(screen->text, block, screen->style.width, screen->style.colour);
    }
    if (screen->document) {
        g_ptr_array_add(screen->document, block);
    } else {
        block_unref(block);
    }
}

void screen_verdict(Screen *screen, Style style, const char *word, const char *sentence)
{
    Block *block = block_new(BLOCK_VERDICT, 0, word ? plain_text_width(word) + 2 : 0);
    if (word) {
        block_add_label(block, style, word);
    }
    block_add(block, word ? STYLE_BOLD : style, "%s", sentence);
    screen_add(screen, block);
}

void screen_heading(Screen *screen, const char *format, ...)
{
    Block *block = block_new(BLOCK_HEADING, 0, 0);
    ADD_FORMATTED(block, STYLE_BOLD);
    screen_add(screen, block);
}

static Block *take_line(Screen *screen)
{
    screen->column = 0;
    return screen->line ? g_steal_pointer(&screen->line) : block_new(BLOCK_GAP, 0, 0);
}

void screen_wrap(Screen *screen, Style style, int indent, const char *format, ...)
{
    Block *block = take_line(screen);
    block->label_spans = block->spans->len;
    block->kind = block->label_spans > 0 ? BLOCK_ROW : BLOCK_PARAGRAPH;
    block->indent = indent;
    ADD_FORMATTED(block, style);
    screen_add(screen, block);
}

void screen_row(Screen *screen, Style label_style, const char *label, int column, const char *format, ...)
{
    Block *block = block_new(BLOCK_ROW, 2, column);
    block_add_label(block, label_style, label);
    ADD_FORMATTED(block, STYLE_PLAIN);
    screen_add(screen, block);
}

void screen_item(Screen *screen, Style style, const char *sentence)
{
    Block *block = block_new(BLOCK_ITEM, 2, 4);
    block->depth = 1;
    block_add(block, style, "%s", sentence);
    screen_add(screen, block);
}

void screen_list(Screen *screen, const char *heading, Style style, const GPtrArray *sentences)
{
    if (sentences->len > 0) {
        screen_heading(screen, "%s", heading);
    }
    for (size_t i = 0; i < sentences->len; i++) {
        screen_item(screen, style, sentences->pdata[i]);
    }
}

void screen_code(Screen *screen, int indent, const char *code)
{
    g_auto(GStrv) lines = g_strsplit(code, "\n", -1);
    for (size_t i = 0; lines[i] && (*lines[i] || lines[i + 1]); i++) {
        Block *block = block_new(BLOCK_CODE, 0, indent);
        block_add(block, STYLE_PLAIN, "%s", lines[i]);
        screen_add(screen, block);
    }
}

void table_draw(const Table *table, Screen *screen)
{
    screen_add(screen, g_rc_box_acquire((Table *)table));
}

void screen_gap(Screen *screen)
{
    screen_add(screen, block_new(BLOCK_GAP, 0, 0));
}

void screen_fold(Screen *screen)
{
    screen_add(screen, block_new(BLOCK_FOLD, 0, 0));
}

static Block *open_line(Screen *screen)
{
    screen->line = screen->line ? screen->line : block_new(BLOCK_PREFORMATTED, 0, 0);
    return screen->line;
}

void screen_put(Screen *screen, Style style, const char *format, ...)
{
    Block *line = open_line(screen);
    ADD_FORMATTED(line, style);
    screen->column += plain_text_width(block_span(line, line->spans->len - 1)->plain);
}

void screen_move_to(Screen *screen, int column)
{
    if (column > screen->column) {
        screen_put(screen, STYLE_PLAIN, "%*s", column - screen->column, "");
    }
}

void screen_end_line(Screen *screen)
{
    screen_add(screen, take_line(screen));
}

void screen_line(Screen *screen, Style style, const char *format, ...)
{
    ADD_FORMATTED(open_line(screen), style);
    screen_end_line(screen);
}
