#include "test/support/finding_cases.h"

#include <string.h>

#include "sim/study/fixes.h"

GPtrArray *findings_of(Where where, const SmallRun *run, char **settings)
{
    g_autoptr(Spec) spec = small_run_spec(run, settings);
    if (where == IN_CHECK) {
        return findings_in_spec(spec);
    }
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    return g_ptr_array_ref(result->findings);
}

const Finding *finding_with_code(const GPtrArray *findings, const char *code)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (g_str_equal(finding->code, code)) {
            return finding;
        }
    }
    return NULL;
}

void spares(Where where, const SmallRun *run, char **settings, const char *code)
{
    g_autoptr(GPtrArray) findings = findings_of(where, run, settings);
    const Finding *finding = finding_with_code(findings, code);
    cr_assert_null(finding, "%s is still there: %s", code, finding ? finding->message : "");
}

static GPtrArray *findings_with_fixes(Where where, const SmallRun *run)
{
    g_autoptr(Inputs) inputs = small_run_inputs(run, NULL);
    g_autoptr(Spec) spec = inputs_resolve(inputs, NULL, NULL);
    cr_assert(spec);
    if (where == IN_CHECK) {
        GPtrArray *findings = findings_in_spec(spec);
        fixes_check(findings, inputs, spec->workload_count);
        return findings;
    }
    g_autoptr(Result) result = small_run_result(spec, (RecordOptions){.findings = true, .seed = 1});
    fixes_try(result, &(RunSource){.inputs = inputs, .engine = ENGINE_FLOW}, FIXES_ALL);
    return g_ptr_array_ref(result->findings);
}

GStrv raises(Where where, const SmallRun *run, const char *code, FindingLevel level, const char *saying)
{
    g_autoptr(GPtrArray) findings = findings_with_fixes(where, run);
    const Finding *finding = finding_with_code(findings, code);
    cr_assert(finding, "no %s", code);
    g_autofree char *fix = finding_fix_text(finding);
    cr_log_info("%s: %s\n%s", code, finding->message, fix);
    cr_expect_eq(finding->level, level, "%s is %s: %s", code, finding_level_name(finding->level),
                 finding->message);
    cr_expect(strstr(finding->message, saying), "no \"%s\" in: %s", saying, finding->message);
    return g_strdupv(finding->settings);
}

void cured_by_its_fix(Where where, const SmallRun *run, const char *code, FindingLevel level,
                      const char *saying)
{
    g_auto(GStrv) settings = raises(where, run, code, level, saying);
    cr_assert(settings[0], "%s has no settings", code);
    spares(where, run, settings, code);
}

void cured_by(const SmallRun *cured, Where where, const SmallRun *run, const char *code, FindingLevel level,
              const char *saying)
{
    g_strfreev(raises(where, run, code, level, saying));
    spares(where, cured, NULL, code);
}
