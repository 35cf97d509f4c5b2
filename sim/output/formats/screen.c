#include "sim/output/formats/screen.h"

#include <string.h>

#include "sim/output/formats/outline.h"
#include "sim/output/formats/plain_text.h"

enum {
    CELL_WIDTH_MOST = 40
};

static const char *const STYLE_CODES[] = {
    [STYLE_PLAIN] = NULL, [STYLE_BOLD] = "1",     [STYLE_FAINT] = "2",
    [STYLE_GOOD] = "32",  [STYLE_WARNING] = "33", [STYLE_BAD] = "31",
    [STYLE_LOAD] = "34",  [STYLE_PODS] = "36",    [STYLE_LATENCY] = "35",
};

static void put_plain(Screen *screen, Style style, const char *plain)
{
    if (screen->outline) {
        outline_add(screen->outline, style, plain);
    } else if (screen->style.colour && STYLE_CODES[style] && plain[strspn(plain, " ")]) {
        g_string_append_printf(screen->text, "\033[%sm%s\033[0m", STYLE_CODES[style], plain);
    } else {
        g_string_append(screen->text, plain);
    }
    screen->column += plain_text_width(plain);
}

void screen_put(Screen *screen, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *plain = plain_text_vprintf(format, arguments);
    va_end(arguments);
    put_plain(screen, style, plain);
}

void screen_move_to(Screen *screen, int column)
{
    for (; !screen->outline && screen->column < column; screen->column++) {
        g_string_append_c(screen->text, ' ');
    }
}

void screen_end_line(Screen *screen)
{
    screen->column = 0;
    if (screen->outline) {
        outline_close(screen->outline, BLOCK_VERBATIM);
        return;
    }
    GString *text = screen->text;
    while (text->len > 0 && text->str[text->len - 1] == ' ') {
        g_string_truncate(text, text->len - 1);
    }
    g_string_append_c(text, '\n');
}

void screen_wrap(Screen *screen, Style style, int indent, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *plain = plain_text_vprintf(format, arguments);
    va_end(arguments);
    if (screen->outline) {
        outline_add(screen->outline, style, plain);
        outline_close(screen->outline, BLOCK_PARAGRAPH);
        screen->column = 0;
        return;
    }
    g_auto(GStrv) words = g_strsplit(plain, " ", -1);
    g_autoptr(GString) line = g_string_new(NULL);
    screen_move_to(screen, indent);
    int end = screen->column;
    for (size_t i = 0; words[i]; i++) {
        const int width = plain_text_width(words[i]);
        if (end > indent && end + width > screen->style.width) {
            put_plain(screen, style, g_strchomp(line->str));
            screen_end_line(screen);
            screen_move_to(screen, indent);
            g_string_truncate(line, 0);
            end = indent;
        }
        g_string_append_printf(line, "%s ", words[i]);
        end += width + 1;
    }
    put_plain(screen, style, g_strchomp(line->str));
    screen_end_line(screen);
}

void screen_line(Screen *screen, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *plain = plain_text_vprintf(format, arguments);
    va_end(arguments);
    put_plain(screen, style, plain);
    screen_end_line(screen);
}

void screen_heading(Screen *screen, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *plain = plain_text_vprintf(format, arguments);
    va_end(arguments);
    screen_end_line(screen);
    screen_wrap(screen, STYLE_BOLD, 0, "%s", plain);
}

void screen_list(Screen *screen, const char *heading, Style style, const GPtrArray *sentences)
{
    if (sentences->len > 0) {
        screen_heading(screen, "%s", heading);
    }
    for (size_t i = 0; i < sentences->len; i++) {
        if (screen->outline) {
            screen_put(screen, style, "%s", (const char *)sentences->pdata[i]);
            outline_close(screen->outline, BLOCK_ITEM);
            screen->column = 0;
            continue;
        }
        screen_put(screen, style, "  - ");
        screen_wrap(screen, style, 4, "%s", (const char *)sentences->pdata[i]);
    }
}

struct Table {
    const char *columns;
    GArray *cells;
};

Table *table_new(const char *columns)
{
    Table *table = g_new(Table, 1);
    *table = (Table){columns, spans_new()};
    return table;
}

void table_free(Table *table)
{
    g_array_unref(table->cells);
    g_free(table);
}

void table_add(Table *table, Style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    const bool whole = table->columns[table->cells->len % strlen(table->columns)] == 'w';
    const Span cell = {whole ? plain_text(text) : plain_text_within(text, CELL_WIDTH_MOST), style};
    g_array_append_val(table->cells, cell);
}

static void outline_table(Outline *outline, const Table *table)
{
    for (size_t i = 0; i < table->cells->len; i++) {
        const Span *cell = &g_array_index(table->cells, Span, i);
        outline_add(outline, cell->style, cell->plain);
    }
    outline->open.columns = table->columns;
    outline_close(outline, BLOCK_TABLE);
}

void table_draw(const Table *table, Screen *screen)
{
    const size_t columns = strlen(table->columns);
    g_assert(columns > 0 && table->cells->len % columns == 0);
    if (screen->outline) {
        outline_table(screen->outline, table);
        return;
    }
    g_autofree int *widths = g_new0(int, columns);
    for (size_t i = 0; i < table->cells->len; i++) {
        const int width = plain_text_width(g_array_index(table->cells, Span, i).plain);
        widths[i % columns] = MAX(widths[i % columns], width);
    }
    int edge = 0;
    for (size_t i = 0; i < table->cells->len; i++) {
        const Span *cell = &g_array_index(table->cells, Span, i);
        const char kind = table->columns[i % columns];
        const int width = widths[i % columns];
        edge += width == 0 ? 0 : kind == '+' ? 1 : 2;
        screen_move_to(screen, kind == 'r' ? edge + width - plain_text_width(cell->plain) : edge);
        put_plain(screen, cell->style, cell->plain);
        edge += width;
        if ((i + 1) % columns == 0) {
            screen_end_line(screen);
            edge = 0;
        }
    }
}
