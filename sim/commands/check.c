#include "sim/commands/commands.h"
#include "sim/output/run/run_output.h"
#include "sim/record/blame.h"
#include "sim/spec/gaps.h"

bool command_check(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_load(&options->inputs, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (!spec) {
        return false;
    }
    g_autoptr(GArray) gaps = gap_set_new();
    gap_set_add_all(gaps, spec->not_modelled);
    bool withheld = gaps_withhold_verdict(spec);
    for (size_t i = 0; i < inputs_policy_count(inputs); i++) {
        g_autoptr(Spec) changed = inputs_resolve(inputs, inputs_policy(inputs, i), error);
        if (!changed) {
            return false;
        }
        gap_set_add_all(gaps, changed->not_modelled);
        withheld = withheld || gaps_withhold_verdict(changed);
    }
    g_autoptr(GPtrArray) findings = findings_in_spec(spec);
    blame_withhold_fixes(findings, spec);
    fixes_check(findings, inputs, spec->workload_count);
    outcome->negative =
        withheld || (findings->len > 0 && ((const Finding *)findings->pdata[0])->level == LEVEL_ERROR);
    if (options->json) {
        json_append(outcome->text, json_of_check(spec, findings, gaps));
    } else {
        check_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, spec, findings, gaps,
                          withheld);
    }
    return true;
}
