/* The tables of keys, and docs/keys.md, which is made from them. To write that page anew:
 *
 *     HPASIM_REFRESH=1 build/test/keys_test */
#include <criterion/criterion.h>

#include "sim/input/lua/constructors.h"
#include "sim/input/scenario/keys/scenario_keys.h"

#define PAGE SOURCE_DIR "/docs/keys.md"

static GPtrArray *scenario_sections(void)
{
    GPtrArray *sections = g_ptr_array_new();
    keys_list_sections(&SCENARIO_KEYS, sections);
    return sections;
}

static void append_row(GString *page, const KeySection *section, const Key *key)
{
    g_autofree char *fallback = key->required ? g_strdup("required") : key_default_text(section, key);
    g_string_append_printf(page, fallback ? "`%s` (%s) |" : "`%s` |", *key->name == '[' ? "PATH" : key->name,
                           fallback);
    if (key->help) {
        g_string_append_printf(page, " %s", key->help);
    }
    const char *separator = key->help ? "; " : " ";
    const char *const *words = key->words ? key->words : FIELD_WORDS(key->endless);
    for (; *words; words++) {
        if (g_strcmp0(*words, fallback) != 0) {
            const bool is_alternative = key->endless || (*separator != ',' && !key->usual);
            g_string_append_printf(page, "%s%s`%s`", separator, is_alternative ? "or " : "", *words);
            separator = ", ";
        }
    }
    g_string_append_c(page, '\n');
}

static void append_section(GString *page, const KeySection *section)
{
    g_string_append_printf(page, "\n## %s\n\nKey | Meaning\n---|---\n", section->title);
    g_autoptr(GString) ignored = g_string_new(NULL);
    for (const Key *key = section->keys; key->name; key++) {
        if (key->no_effect) {
            g_string_append_printf(ignored, "%s`%s`", ignored->len > 0 ? ", " : "", key->name);
        } else {
            append_row(page, section, key);
        }
    }
    if (ignored->len > 0) {
        g_string_append_printf(page, "%s | no effect\n", ignored->str);
    }
}

static void append_constructor(GString *page, const Constructor *constructor)
{
    g_string_append_printf(page, "`%s%s", constructor->name,
                           constructor->keys ? "{" : constructor->signature);
    for (const Key *key = constructor->keys ? constructor->keys->keys : NULL; key && key->name; key++) {
        const char *quote = key->fallback && key->fallback[strspn(key->fallback, "0123456789.")] ? "\"" : "";
        g_string_append_printf(page, key->fallback ? "%s=%s%s%s" : "%s", key->name, quote, key->fallback,
                               quote);
        g_string_append(page, key[1].name ? ", " : "}");
    }
    g_string_append_printf(page, "` | %s\n", constructor->help);
}

static char *page_text(void)
{
    GString *page = g_string_new("<!-- Generated. Refresh: HPASIM_REFRESH=1 build/test/keys_test -->\n"
                                 "# Keys\n\n"
                                 "Every key of a [scenario](scenario.md), with its default in brackets. In a "
                                 "key, `_` may replace `-`. "
                                 "[nodes.md](nodes.md) explains `cluster`.\n");
    g_autoptr(GPtrArray) sections = scenario_sections();
    for (guint i = 0; i < sections->len; i++) {
        append_section(page, sections->pdata[i]);
    }
    g_string_append(page, "\n## Curves\n\nFunction | Meaning\n---|---\n");
    for (size_t i = 0; i < CONSTRUCTOR_COUNT; i++) {
        append_constructor(page, &CONSTRUCTORS[i]);
    }
    return g_string_free(page, FALSE);
}

Test(keys, the_reference_page_is_up_to_date)
{
    g_autofree char *expected = page_text(), *stored = NULL;
    if (g_getenv("HPASIM_REFRESH")) {
        cr_assert(g_file_set_contents(PAGE, expected, -1, NULL));
    }
    cr_assert(g_file_get_contents(PAGE, &stored, NULL, NULL));
    cr_assert(g_str_equal(stored, expected), "docs/keys.md is stale: run this test with HPASIM_REFRESH=1");
}

/* Else a mistake in a row would show only when a user first leaves its key out. */
Test(keys, every_default_passes_the_check_of_its_key)
{
    g_autoptr(GPtrArray) sections = scenario_sections();
    for (size_t i = 0; i < CONSTRUCTOR_COUNT; i++) {
        keys_list_sections(CONSTRUCTORS[i].keys, sections);
    }
    for (guint i = 0; i < sections->len; i++) {
        const KeySection *section = sections->pdata[i];
        for (const Key *key = section->keys; key->name; key++) {
            g_autoptr(GError) error = NULL;
            const Field absent = field_root(NULL, key->name, &error);
            g_autofree void *target = g_malloc0(key->offset + key->size + 1);
            key_store(key, &absent, target);
            cr_expect_eq(error != NULL, key->required, "%s.%s", section->class_name, key->name);
            cr_expect_eq(keys_find(section, key->name), key, "%s is there twice", key->name);
        }
    }
}
