/* The file is shares of a sweep, which are merged and shown on the screen and as JSON. */
#include "sim/input/document/json.h"
#include "test/fuzz/harness.h"

static bool merge(Options options, bool json)
{
    options.json = json;
    g_auto(Outcome) outcome = outcome_new();
    g_autoptr(GError) error = NULL;
    const bool merged = command_merge(&options, &outcome, &error);
    if (merged && json) {
        g_autoptr(json_t) document = json_loads(outcome.text->str, 0, NULL);
        g_assert_true(json_is_object(document));
    }
    return fuzz_verdict(merged, error);
}

bool fuzz_one(const FuzzInput *input)
{
    Options options = input->options;
    options.inputs.files = (char *[]){fuzz_save(input, "input.json"), NULL};
    const bool merged = merge(options, false);
    g_assert_true(!merged || merge(options, true));
    return merged;
}
