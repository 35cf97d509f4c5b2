#include "sim/input/lua/key_lines.h"

#include <stdbool.h>
#include <string.h>

#define BLANKS " \t\r\n"

enum {
    KEY_MOST_BYTES = 200 /* that tell keys apart */
};

static const char *past(const char *text, const char *closing)
{
    const char *end = strstr(text, closing);
    return end ? end + strlen(closing) : text + strlen(text);
}

/* Past [[...]] or [=[...]=]; NULL if none starts here. */
static const char *past_long_bracket(const char *text)
{
    const size_t level = *text == '[' ? strspn(text + 1, "=") : 0;
    if (*text != '[' || text[level + 1] != '[') {
        return NULL;
    }
    g_autofree char *closing = g_strdup_printf("]%.*s]", (int)level, text + 1);
    return past(text, closing);
}

static const char *past_token(const char *text)
{
    const bool comment = text[0] == '-' && text[1] == '-';
    const char *end = past_long_bracket(comment ? text + 2 : text);
    if (end || comment) {
        return end ? end : text + strcspn(text, "\r\n");
    }
    if (*text == '"' || *text == '\'') {
        for (end = text + 1; *end && *end != *text; end += end[0] == '\\' && end[1] ? 2 : 1) {
        }
        return *end ? end + 1 : end;
    }
    for (end = text; g_ascii_isalnum(*end) || *end == '_'; end++) {
    }
    return end > text ? end : text + 1;
}

static char *entry_name(int table_line, const char *key, size_t length)
{
    return g_strdup_printf("%d %.*s", table_line, (int)MIN(length, KEY_MOST_BYTES), key);
}

/* Notes the token if it is the `name` of `name =`, or the `"name"` of `["name"] =`. */
static void note_key(GHashTable *lines, int table_line, const char *token, const char *end, int line)
{
    const bool quoted = (*token == '"' || *token == '\'') && end - token >= 2;
    const char *next = end + strspn(end, quoted ? BLANKS "]" : BLANKS);
    if (next[0] != '=' || next[1] == '=') {
        return;
    }
    g_autofree char *name = entry_name(table_line, token + quoted, (size_t)(end - token) - (quoted ? 2 : 0));
    if (!g_hash_table_contains(lines, name)) {
        g_hash_table_insert(lines, g_steal_pointer(&name), GINT_TO_POINTER(line));
    }
}

GHashTable *key_lines_scan(const char *text)
{
    GHashTable *lines = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(int));
    int line = 1;
    int last_line = 1; /* Lua credits a table to the line of the token before its brace */
    while (*text) {
        const char *end = past_token(text);
        const bool counts = !g_ascii_isspace(*text) && !(text[0] == '-' && text[1] == '-');
        if (*text == '{') {
            g_array_append_val(open, last_line);
        } else if (*text == '}' && open->len > 0) {
            g_array_set_size(open, open->len - 1);
        } else if (counts && open->len > 0) {
            note_key(lines, g_array_index(open, int, open->len - 1), text, end, line);
        }
        for (; text < end; text++) {
            line += *text == '\n' || (*text == '\r' && text[1] != '\n');
        }
        last_line = counts ? line : last_line;
    }
    return lines;
}

int key_lines_find(GHashTable *lines, int table_line, const char *key)
{
    g_autofree char *name = entry_name(table_line, key, strlen(key));
    const int line = GPOINTER_TO_INT(g_hash_table_lookup(lines, name));
    return line ? line : table_line;
}
