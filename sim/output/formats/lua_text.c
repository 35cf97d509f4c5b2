#include "sim/output/formats/lua_text.h"

#include "sim/input/document/field.h"

void lua_text_append_string(GString *text, const char *string)
{
    const bool utf8 = g_utf8_validate(string, -1, NULL);
    g_string_append_c(text, '"');
    for (const char *letter = string; *letter; letter++) {
        if (g_ascii_iscntrl(*letter) || *letter == '"' || *letter == '\\' ||
            !(utf8 || g_ascii_isprint(*letter))) {
            g_string_append_printf(text, "\\%03d", (unsigned char)*letter);
        } else {
            g_string_append_c(text, *letter);
        }
    }
    g_string_append_c(text, '"');
}

void lua_text_append_key(GString *text, const char *key)
{
    const char *const *reserved =
        FIELD_WORDS("and", "break", "do", "else", "elseif", "end", "false", "for", "function", "goto", "if",
                    "in", "local", "nil", "not", "or", "repeat", "return", "then", "true", "until", "while");
    if (g_regex_match_simple("^[A-Za-z_][A-Za-z0-9_]*\\z", key, G_REGEX_RAW, 0) &&
        !g_strv_contains(reserved, key)) {
        g_string_append_printf(text, "%s = ", key);
        return;
    }
    g_string_append_c(text, '[');
    lua_text_append_string(text, key);
    g_string_append(text, "] = ");
}
