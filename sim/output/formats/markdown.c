#include "sim/output/formats/markdown.h"

#include <string.h>

#include "sim/output/formats/plain_text.h"

#define WORD_JOINER "&#8288;"

enum {
    TABLE_ROWS_MOST = 20
};

/* A forge makes links and mentions even of escaped text, but not across a word joiner. */
static void append_text(GString *text, const char *plain)
{
    for (const char *at = plain; *at; at++) {
        g_string_append(text, strchr("\\`*_[]<>|~&#$!", *at) ? "\\" : "");
        g_string_append_c(text, *at);
        if (strchr("@#", *at) || g_str_has_prefix(at, "://") || g_str_has_prefix(at, "ww.")) {
            g_string_append(text, WORD_JOINER);
        }
    }
}

/* At the start of a line, "- " or "1. " would begin a list, and "---" a rule. */
static void append_sentence(GString *text, const char *plain)
{
    g_string_append(text, g_regex_match_simple("^([-+]|[0-9]+[.)])( |-|$)", plain, 0, 0) ? WORD_JOINER : "");
    g_auto(GStrv) pieces = plain_text_split_code(plain);
    for (size_t i = 0; pieces[i]; i++) {
        if (i % 2 == 0) {
            append_text(text, pieces[i]);
        } else {
            g_string_append_printf(text, "`%s`", pieces[i]);
        }
    }
}

static void append_table(GString *text, const Table *table)
{
    const size_t columns = strlen(table->columns);
    g_assert(columns > 0);
    const size_t rows = (table->spans->len - table->label_spans) / columns;
    for (size_t i = 0; i < columns; i++) {
        g_string_append(text, "| ");
        append_text(text, i < table->label_spans ? block_span(table, i)->plain : "");
        g_string_append(text, i + 1 < columns ? " " : " |\n");
    }
    for (size_t i = 0; i < columns; i++) {
        g_string_append_printf(text, "|%s%s", table->columns[i] == 'r' ? "--:" : "---",
                               i + 1 < columns ? "" : "|\n");
    }
    for (size_t i = 0; i < MIN(rows, TABLE_ROWS_MOST) * columns; i++) {
        g_string_append(text, "| ");
        append_text(text, block_span(table, table->label_spans + i)->plain);
        g_string_append(text, (i + 1) % columns ? " " : " |\n");
    }
    if (rows > TABLE_ROWS_MOST) {
        g_string_append_printf(text, "\nand %zu more\n", rows - TABLE_ROWS_MOST);
    }
}

static char *joined(const Block *block, size_t from, size_t to)
{
    GString *text = g_string_new(NULL);
    for (size_t i = from; i < to; i++) {
        g_string_append(text, block_span(block, i)->plain);
    }
    return g_string_free(text, FALSE);
}

static void append_prose(GString *text, const Block *block, char *label, const char *rest)
{
    const bool item = block->kind == BLOCK_ITEM;
    g_string_append_printf(text, "\n%*s%s", 2 * (block->depth - item), "", item ? "- " : "");
    if (*g_strstrip(label)) {
        g_string_append(text, "**");
        append_sentence(text, label);
        g_string_append(text, *rest ? "** " : "**");
    }
    append_sentence(text, rest);
    g_string_append_c(text, '\n');
}

bool markdown_continues(const Block *previous, const Block *block)
{
    return (block->kind == BLOCK_CODE || block->kind == BLOCK_PREFORMATTED) && block->label_spans == 0 &&
           previous && previous->kind == block->kind && previous->depth == block->depth;
}

void markdown_append(GString *text, const Block *previous, const Block *block)
{
    const size_t bold = block->kind == BLOCK_HEADING ? block->spans->len : block->label_spans;
    g_autofree char *label = joined(block, 0, bold);
    g_autofree char *rest = joined(block, bold, block->spans->len);
    switch (block->kind) {
    case BLOCK_VERDICT:
    case BLOCK_HEADING:
    case BLOCK_PARAGRAPH:
    case BLOCK_ROW:
    case BLOCK_ITEM:
        append_prose(text, block, label, g_strstrip(rest));
        break;
    case BLOCK_CODE:
    case BLOCK_PREFORMATTED:
        if (*label) {
            append_prose(text, block, label, "");
        }
        /* Indented, since a name could close a fence. */
        g_string_append_printf(text, "%s%*s%s\n", markdown_continues(previous, block) ? "" : "\n",
                               2 * block->depth + 4, "", rest);
        break;
    case BLOCK_TABLE:
        g_string_append_c(text, '\n');
        append_table(text, block);
        break;
    case BLOCK_GAP:
    case BLOCK_FOLD:
        break;
    }
}
