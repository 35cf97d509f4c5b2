#include "sim/output/formats/plain_text.h"

char *plain_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    GString *plain = g_string_new(NULL);
    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        const gunichar letter = g_utf8_get_char(at);
        g_string_append_unichar(plain, g_unichar_isspace(letter)   ? ' '
                                       : g_unichar_isprint(letter) ? letter
                                                                   : 0xFFFD);
    }
    return g_string_free(plain, FALSE);
}

static int width_at(const char *at)
{
    const gunichar letter = g_utf8_get_char(at);
    return g_unichar_iszerowidth(letter) ? 0 : g_unichar_iswide(letter) ? 2 : 1;
}

int plain_text_width(const char *plain)
{
    int width = 0;
    for (const char *at = plain; *at; at = g_utf8_next_char(at)) {
        width += width_at(at);
    }
    return width;
}

char *plain_text_within(const char *text, int width)
{
    g_autofree char *plain = plain_text(text);
    int rest = plain_text_width(plain);
    if (rest <= width) {
        return g_steal_pointer(&plain);
    }
    const char *head_end = plain;
    int head = 0;
    for (; head + width_at(head_end) <= width / 2; head_end = g_utf8_next_char(head_end)) {
        head += width_at(head_end);
    }
    const char *tail = head_end;
    for (rest -= head; *tail && head + 1 + rest > width; tail = g_utf8_next_char(tail)) {
        rest -= width_at(tail);
    }
    return g_strdup_printf("%.*s…%s", (int)(head_end - plain), plain, tail);
}

char *plain_text_start(const char *text, int width)
{
    g_autofree char *plain = plain_text(text);
    if (plain_text_width(plain) <= width) {
        return g_steal_pointer(&plain);
    }
    char *end = plain;
    for (int used = 0; used + width_at(end) < width - 1; end = g_utf8_next_char(end)) {
        used += width_at(end);
    }
    const char *space = g_strrstr_len(plain, end - plain + 1, " ");
    return g_strdup_printf("%.*s …", (int)((space ? space : end) - plain), plain);
}

GStrv plain_text_split_code(const char *sentence)
{
    return g_regex_split_simple("(?<![^ (])`([A-Za-z][A-Za-z0-9 _.=-]*)(?<! )`(?![^ ,.:;)])", sentence,
                                G_REGEX_RAW, 0);
}
