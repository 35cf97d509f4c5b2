#include "sim/commands/commands.h"
#include "sim/engine/run.h"
#include "sim/input/document/field.h"
#include "sim/output/explain/sync_json.h"
#include "sim/output/explain/sync_screen.h"
#include "sim/spec/limits.h"

static size_t picked_workload(const Spec *spec)
{
    const WorkloadSpec *picked = spec->picked ? spec_workload_named(spec, spec->picked) : NULL;
    return picked ? (size_t)(picked - spec->workloads) : EVERY_WORKLOAD;
}

static bool read_at(const char *text, TimeMs *at_ms, GError **error)
{
    g_autoptr(Value) value = value_new_string((Origin){g_intern_static_string("--at"), 0}, text);
    const Field field = field_root(value, NULL, error);
    *at_ms = field_duration(&field, 0, 0, LIMIT_DURATION_MS);
    return !*error;
}

bool command_explain_at(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(Inputs) inputs = inputs_load(&options->inputs, error);
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    TimeMs at_ms;
    if (!spec || !read_at(options->at, &at_ms, error)) {
        return false;
    }
    g_autoptr(Moment) moment = moment_of_run(spec, run_choose_engine(spec, options->engine), options->seed,
                                             picked_workload(spec), at_ms, error);
    if (!moment) {
        return false;
    }
    if (options->json) {
        json_append(outcome->text, json_of_moment(moment));
    } else {
        sync_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, moment);
    }
    return true;
}
