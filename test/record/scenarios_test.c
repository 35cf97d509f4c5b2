/* Every example under scenarios/ runs under each of its policies, and meets its own `expect` as it stands. */
#include <criterion/criterion.h>

#include "sim/input/inputs.h"
#include "sim/record/result.h"

static void run_policy(const char *path, const Inputs *inputs, const Policy *policy)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Spec) spec = inputs_resolve(inputs, policy, &error);
    cr_assert(spec, "%s", error ? error->message : "");
    g_autoptr(Result) result = result_of_run(spec, &(RecordOptions){.seed = 1, .findings = true}, &error);
    cr_assert(result, "%s", error ? error->message : "");
    cr_expect(result->expectations->len > 0, "%s expects nothing", path);
    cr_expect(policy || result->meets, "%s does not meet its expectations", path);
    const Finding *worst = result->findings->len > 0 ? result->findings->pdata[0] : NULL;
    cr_expect(!worst || worst->level != LEVEL_ERROR, "%s: %s", path, worst ? worst->message : "");
}

Test(scenarios, all_run)
{
    g_autoptr(GDir) folder = g_dir_open(SOURCE_DIR "/scenarios", 0, NULL);
    cr_assert(folder);
    int count = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(SOURCE_DIR, "scenarios", name, "scenario.lua", NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            continue;
        }
        g_autoptr(GError) error = NULL;
        g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = (char *[]){path, NULL}}, &error);
        cr_assert(inputs, "%s", error ? error->message : "");
        cr_expect(inputs_policy_count(inputs) > 0, "%s has no policies", path);
        run_policy(path, inputs, NULL);
        for (size_t i = 0; i < inputs_policy_count(inputs); i++) {
            run_policy(path, inputs, inputs_policy(inputs, i));
        }
        count++;
    }
    cr_expect_geq(count, 3);
}
