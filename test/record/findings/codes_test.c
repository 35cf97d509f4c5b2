/* docs/findings.md lists exactly the codes that the detectors raise, and they ask only about those. */
#include <criterion/criterion.h>
#include <glib.h>

#include "test/support/word_set.h"

#define DETECTORS SOURCE_DIR "/sim/record/findings"
#define QUOTED_CODE "\"([a-z-]+)\""

/* The codes in the places of `text` that match `place`. Each place must spell one out. */
static GHashTable *codes_in(const char *text, const char *place, const char *code)
{
    g_autoptr(GHashTable) places = word_set_new();
    add_matches(places, place, text);
    GHashTable *codes = word_set_new();
    g_autofree gpointer *found = g_hash_table_get_keys_as_array(places, NULL);
    for (size_t i = 0; found[i]; i++) {
        cr_expect(g_regex_match_simple(code, found[i], 0, 0), "no code in %s", (char *)found[i]);
        add_matches(codes, code, found[i]);
    }
    cr_assert_gt(g_hash_table_size(codes), 0);
    return codes;
}

static char *read_text(const char *path)
{
    char *text = NULL;
    cr_assert(g_file_get_contents(path, &text, NULL, NULL), "%s", path);
    return text;
}

Test(findings, the_manual_lists_exactly_the_codes_that_are_raised)
{
    g_autoptr(GString) source = g_string_new(NULL);
    g_autoptr(GDir) folder = g_dir_open(DETECTORS, 0, NULL);
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(DETECTORS, name, NULL);
        g_autofree char *text = read_text(path);
        g_string_append(source, text);
    }
    g_autofree char *manual = read_text(SOURCE_DIR "/docs/findings.md");
    g_autoptr(GHashTable) listed = codes_in(manual, "^\\| (`(?!error|warning|info)[^|]+)", "`([a-z-]+)`");
    g_autoptr(GHashTable) raised = codes_in(source->str, "report_raise\\(\\s*report,([^,]+),", QUOTED_CODE);
    g_autoptr(GHashTable) asked = codes_in(source->str, "report_has\\(report, (\"[^)]+)", QUOTED_CODE);
    expect_within(raised, listed, "finding codes", "is raised and not listed");
    expect_within(listed, raised, "finding codes", "is listed and never raised");
    expect_within(asked, raised, "finding codes", "is asked about and never raised");
}
