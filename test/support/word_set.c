#include "test/support/word_set.h"

#include <criterion/criterion.h>

GHashTable *word_set_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

void add_matches(GHashTable *words, const char *pattern, const char *text)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_hash_table_add(words, g_match_info_fetch(match, 1));
    }
}

void expect_within(GHashTable *words, GHashTable *others, const char *place, const char *fault)
{
    g_autofree const char **list = (const char **)g_hash_table_get_keys_as_array(words, NULL);
    for (size_t i = 0; list[i]; i++) {
        cr_expect(g_hash_table_contains(others, list[i]), "%s: %s %s", place, list[i], fault);
    }
}
