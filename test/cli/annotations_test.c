/* What `hpasim annotations` prints. The expected lines follow the Lua language server's syntax. */
#include <criterion/criterion.h>

#include "sim/input/scenario/keys/annotations.h"
#include "sim/input/scenario/keys/scenario_keys.h"
#include "test/support/program.h"
#include "test/support/word_set.h"

static GHashTable *matches(const char *pattern, const char *text)
{
    GHashTable *words = word_set_new();
    add_matches(words, pattern, text);
    return words;
}

Test(annotations, give_each_kind_of_key_its_type)
{
    g_autofree char *text = annotations_text();
    assert_says(text, "---@field pod_start? hpasim.Duration From scheduled to running. Default: 2s.\n");
    assert_says(text, "---@field at hpasim.Duration\n");
    assert_says(text, "---@field kind? \"http\"|\"queue\" ");
    assert_says(text, "---@field timeout? hpasim.Duration|\"never\" ");
    assert_says(text, "---@field apps? table<string, hpasim.App> ");
    assert_says(text, "---@field [\"scan-interval\"]? hpasim.Duration Default: 10s.\n");
    assert_says(text, "---@class hpasim.Pool: hpasim.KarpenterRules, hpasim.KarpenterLimits\n");
    assert_says(text, "---@field step fun(shape: hpasim.Step): hpasim.Curve ");
}

Test(annotations, define_each_type_that_they_use)
{
    g_autofree char *text = annotations_text();
    g_autoptr(GHashTable) used = matches("hpasim\\.(\\w+)", text);
    g_autoptr(GHashTable) defined = matches("^---@(?:class|alias) hpasim\\.(\\w+)", text);
    expect_within(used, defined, "the annotations", "is not defined");
}

Test(annotations, have_the_fields_of_the_state)
{
    g_autofree char *text = annotations_text();
    char *class = strstr(text, "---@class hpasim.State\n");
    *strstr(class, "\n\n") = '\0';
    g_autoptr(GHashTable) annotated = matches("^---@field (\\w+)", class);
    cr_expect_eq(g_hash_table_size(annotated), SNAPSHOT_COLUMN_COUNT);
    for (size_t i = 0; i < SNAPSHOT_COLUMN_COUNT; i++) {
        cr_expect(g_hash_table_contains(annotated, SNAPSHOT_COLUMNS[i].name), "%s", SNAPSHOT_COLUMNS[i].name);
    }
}
