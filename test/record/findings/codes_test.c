/* Every code can be raised, and docs/findings.md lists exactly those. */
#include <criterion/criterion.h>

#include "sim/record/finding.h"
#include "test/support/code_examples.h"
#include "test/support/word_set.h"

Test(findings, every_code_has_an_example_that_raises_it)
{
    for (FindingCode id = 0; id < CODE_COUNT; id++) {
        cr_expect(code_is_raised(FINDING_KINDS[id].code), "%s", FINDING_KINDS[id].code);
    }
}

Test(findings, the_manual_lists_exactly_the_codes)
{
    g_autofree char *manual = NULL;
    cr_assert(g_file_get_contents(SOURCE_DIR "/docs/findings.md", &manual, NULL, NULL));
    g_autoptr(GHashTable) listed = word_set_new();
    add_matches(listed, "^\\| `(?!(?:error|warning|info|quick|all|none)`)([a-z-]+)`", manual);
    g_autoptr(GHashTable) known = word_set_new();
    for (FindingCode id = 0; id < CODE_COUNT; id++) {
        g_hash_table_add(known, g_strdup(FINDING_KINDS[id].code));
    }
    expect_within(known, listed, "finding codes", "is not listed");
    expect_within(listed, known, "finding codes", "is listed and does not exist");
}
