/* Every example under scenarios/ runs under each of its policies, and is listed in the folder's README. One
 * that tells of a fault shows its finding and misses its `expect`, and a policy cures both. The others meet
 * their `expect` as they stand. */
#include <string.h>

#include "sim/input/inputs.h"
#include "test/support/finding_cases.h"

typedef struct {
    const char *name, *code, *cure;
} Story;

static const Story STORIES[] = {
    {"eviction", "evicted", "true-request"},
    {"headroom", "node-wait", "placeholders"},
    {"io-bound", "io-bound", "on-workers"},
    {"karpenter", "node-wait", "patient"},
    {"kept-memory", "memory-holds-replicas", "cpu-only"},
    {"leak", "oom-killed", "mended"},
    {"nodes", "node-wait", "scheduled"},
    {"probe-cascade", "readiness-cascade", "separate"},
    {"retry-storm", "retry-storm", "deadlines"},
    {"rollout", "rollout-gap", "surge-first"},
    {"sidecar", "throttled", "roomy-proxy"},
    {"startup-cpu", "startup-spike", "probed"},
    {"throttling", "throttled", "high-limit"},
    {"vpa-fight", "vpa-hpa-conflict", "memory-only"},
};

static const Story *story_of(const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(STORIES); i++) {
        if (g_str_equal(STORIES[i].name, name)) {
            return &STORIES[i];
        }
    }
    return NULL;
}

/* Returns whether the policy is the story's cure. */
static bool run_policy(const char *name, const Inputs *inputs, const Policy *policy)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Spec) spec = inputs_resolve(inputs, policy, &error);
    cr_assert(spec, "%s", error ? error->message : "");
    g_autoptr(Result) result =
        result_of_run(spec, &(RecordOptions){.engine = ENGINE_FLOW, .seed = 1, .findings = true}, &error);
    cr_assert(result, "%s", error ? error->message : "");
    cr_expect(result->expectations->len > 0, "%s expects nothing", name);
    const Finding *worst = result->findings->len > 0 ? result->findings->pdata[0] : NULL;
    cr_expect(!worst || worst->level != LEVEL_ERROR, "%s: %s", name, worst ? worst->message : "");
    cr_expect_null(finding_with_code(result->findings, "no-prestop"), "%s lacks a preStop hook", name);

    const Story *story = story_of(name);
    if (!story) {
        cr_expect(policy || result->meets, "%s does not meet its expectations", name);
        return false;
    }
    const Finding *finding = finding_with_code(result->findings, story->code);
    const bool cures = policy && g_str_equal(policy->name, story->cure);
    if (!policy) {
        cr_expect(finding && finding->level == LEVEL_WARNING && !result->meets, "%s does not show %s", name,
                  story->code);
    } else if (cures) {
        cr_expect((!finding || finding->level == LEVEL_INFO) && result->meets, "%s does not cure %s",
                  story->cure, name);
    }
    return cures;
}

Test(scenarios, all_run)
{
    g_autoptr(GDir) folder = g_dir_open(SOURCE_DIR "/scenarios", 0, NULL);
    g_autofree char *readme = NULL;
    cr_assert(folder && g_file_get_contents(SOURCE_DIR "/scenarios/README.md", &readme, NULL, NULL));
    size_t cured = 0;
    for (const char *name; (name = g_dir_read_name(folder));) {
        g_autofree char *path = g_build_filename(SOURCE_DIR, "scenarios", name, "scenario.lua", NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) {
            continue;
        }
        g_autofree char *link = g_strdup_printf("(%s/scenario.lua)", name);
        cr_expect(strstr(readme, link), "scenarios/README.md does not list %s", name);
        g_autoptr(GError) error = NULL;
        g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = (char *[]){path, NULL}}, &error);
        cr_assert(inputs, "%s", error ? error->message : "");
        cr_expect(inputs_policy_count(inputs) > 0, "%s has no policies", path);
        run_policy(name, inputs, NULL);
        for (size_t i = 0; i < inputs_policy_count(inputs); i++) {
            cured += run_policy(name, inputs, inputs_policy(inputs, i));
        }
    }
    cr_expect_eq(cured, G_N_ELEMENTS(STORIES));
}
