#include "sim/output/formats/html.h"

#include <string.h>

#include "sim/output/formats/plain_text.h"
#include "sim/spec/embedded.h"

extern const EmbeddedFiles page_assets;

void html_begin(GString *page, const char *title, const char *const *styles)
{
    g_string_append(
        page, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
              "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n" HTML_MARK "\n");
    html_element(page, "title", NULL, title);
    g_string_append_printf(page, "<link rel=\"icon\" href=\"data:,\">\n<style>\n%s",
                           embedded_find(&page_assets, "page.css")->bytes);
    for (; styles && *styles; styles++) {
        g_string_append(page, embedded_find(&page_assets, *styles)->bytes);
    }
    g_string_append(page, "</style>\n</head>\n<body>\n<main>\n");
}

void html_end(GString *page)
{
    g_string_append(page, "</body>\n</html>\n");
}

void html_sentence(GString *page, const char *text)
{
    g_auto(GStrv) pieces = plain_text_split_code(text);
    for (size_t i = 0; pieces[i]; i++) {
        html_printf(page, i % 2 == 0 ? "%s" : "<code>%s</code>", pieces[i]);
    }
}

void html_printf(GString *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *markup = g_markup_vprintf_escaped(format, arguments);
    va_end(arguments);
    /* A file's name may be in any encoding. */
    g_autofree char *valid = g_utf8_make_valid(markup, -1);
    g_string_append(page, valid);
}

void html_element(GString *page, const char *tag, const char *css_class, const char *text)
{
    if (css_class != NULL) {
        html_printf(page, "<%s class=\"%s\">%s</%s>\n", tag, css_class, text, tag);
    } else {
        html_printf(page, "<%s>%s</%s>\n", tag, text, tag);
    }
}

static const char *style_class(Style style)
{
    static const char *const CLASSES[STYLE_LATENCY + 1] = {
        [STYLE_BOLD] = "bold",    [STYLE_FAINT] = "note", [STYLE_GOOD] = "good",
        [STYLE_WARNING] = "warn", [STYLE_BAD] = "bad",    [STYLE_LOAD] = "info"};
    return CLASSES[style] ? CLASSES[style] : "plain";
}

static bool is_verbatim(const Block *block)
{
    return block->kind == BLOCK_CODE || block->kind == BLOCK_PREFORMATTED;
}

static void append_spans(GString *page, const Block *block, size_t from, size_t to)
{
    for (size_t i = from; i < to; i++) {
        const Span *span = block_span(block, i);
        html_printf(page, "<span class=\"%s\">", style_class(span->style));
        if (is_verbatim(block)) {
            html_printf(page, "%s", span->plain);
        } else {
            html_sentence(page, span->plain);
        }
        g_string_append(page, "</span>");
    }
}

/* `open` and `close` stand around the text after the label. */
static void append_labelled(GString *page, const Block *block, const char *open, const char *close)
{
    if (block->label_spans > 0) {
        g_string_append(page, "<b>");
        append_spans(page, block, 0, block->label_spans);
        g_string_append(page, "</b> ");
    }
    g_string_append(page, open);
    append_spans(page, block, block->label_spans, block->spans->len);
    g_string_append(page, close);
}

static void append_table(GString *page, const Block *block)
{
    const size_t columns = strlen(block->columns);
    g_assert(columns > 0);
    g_string_append(page, "<div class=\"wide\" tabindex=\"0\"><table>\n");
    for (size_t i = 0; i < block->spans->len; i++) {
        const Span *cell = block_span(block, i);
        const char *tag = i < block->label_spans && *cell->plain ? "th" : "td";
        const char kind = block->columns[i % columns];
        g_string_append(page, i % columns == 0 ? "<tr>" : "");
        html_printf(page, "<%s class=\"%s%s\">%s</%s>", tag, style_class(cell->style),
                    kind == 'r'   ? " right"
                    : kind == '+' ? " remark"
                                  : "",
                    cell->plain, tag);
        g_string_append(page, (i + 1) % columns == 0 ? "</tr>\n" : "");
    }
    g_string_append(page, "</table></div>\n");
}

static void append_block(GString *page, const Block *block)
{
    switch (block->kind) {
    case BLOCK_VERDICT:
        html_printf(page, "<p class=\"verdict %s\">", style_class(block_span(block, 0)->style));
        append_labelled(page, block, "", "</p>\n");
        break;
    case BLOCK_HEADING:
        append_labelled(page, block, "<h2>", "</h2>\n");
        break;
    case BLOCK_PARAGRAPH:
    case BLOCK_ITEM:
        g_string_append(page, block->kind == BLOCK_ITEM ? "<li><p>" : "<p>");
        append_labelled(page, block, "", "</p>\n");
        break;
    case BLOCK_ROW:
        g_string_append(page, "<div class=\"row\">");
        append_labelled(page, block, "<p>", "</p></div>\n");
        break;
    case BLOCK_CODE:
    case BLOCK_PREFORMATTED:
        g_string_append(page, block->label_spans > 0 ? "<div class=\"row\">" : "<div>");
        append_labelled(page, block, "<pre>", "");
        break;
    case BLOCK_TABLE:
        append_table(page, block);
        break;
    case BLOCK_GAP:
    case BLOCK_FOLD:
        break;
    }
}

/* Closes and opens lists, from `open` of them, so that the block can follow. Returns how many are open. */
static int nest(GString *page, int open, const Block *block)
{
    for (; open > block->depth; open--) {
        g_string_append(page, "</li></ul>\n");
    }
    if (block->kind == BLOCK_ITEM) {
        g_string_append(page, open == block->depth ? "</li>\n" : "<ul>\n");
    }
    g_assert(block->depth <= open + (block->kind == BLOCK_ITEM));
    return block->depth;
}

void html_blocks(GString *page, const GPtrArray *document, size_t from, size_t to)
{
    int open = 0;
    for (size_t i = from; i < to; i++) {
        const Block *block = document->pdata[i];
        open = nest(page, open, block);
        append_block(page, block);
        /* Lines that follow each other share one <pre>. */
        for (; is_verbatim(block) && i + 1 < to; i++) {
            const Block *next = document->pdata[i + 1];
            if (next->kind != block->kind || next->label_spans > 0) {
                break;
            }
            append_labelled(page, next, "\n", "");
        }
        g_string_append(page, is_verbatim(block) ? "</pre></div>\n" : "");
    }
    nest(page, open, &(Block){.kind = BLOCK_GAP});
}
