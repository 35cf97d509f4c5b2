#include "sim/learn/figure_runs.h"

#include "sim/input/settings/vary.h"
#include "sim/output/page/page_script.h"
#include "sim/study/runner.h"

typedef struct {
    const Inputs *inputs;
    const LessonStep *step;
    const ToldStep *told;
    json_t **packed; /* by position */
} StepRuns;

static char *tell_outcome(const Value *outcome, const RunView *run, GError **error)
{
    g_autoptr(Expressions) expressions = expressions_new(value_origin(outcome), error);
    g_autofree char *text =
        expressions && expressions_bind(expressions, NULL, run, value_origin(outcome), error)
            ? expressions_fill(expressions, outcome, error)
            : NULL;
    g_auto(GStrv) paragraphs = telling_paragraphs(text);
    return text ? g_strjoinv(" ", paragraphs) : NULL;
}

/* The text describes the step's own run, so the controls must start where that is. */
static bool check_start(const StepRuns *runs, const RunView *run, GError **error)
{
    const WorkloadResult *own = runs->told->view.workload;
    if (run->result->cost == runs->told->result->cost && run->workload->served == own->served &&
        (own->served == 0 || run->workload->latency.mean_s == own->latency.mean_s)) {
        return true;
    }
    origin_fail(
        error, value_origin(runs->step->figure.controls[0].values),
        "the step \"%s\" runs differently with its controls at `start`, expected the values that it has",
        runs->step->title);
    return false;
}

static bool run_position(void *context, size_t position, GError **error)
{
    const StepRuns *runs = context;
    const Figure *figure = &runs->step->figure;
    const bool is_start = position == figure_start_position(figure);
    g_autoptr(Value) settings =
        figure_settings(figure, runs->step->policy.settings, position, is_start, error);
    Policy policy = runs->step->policy;
    policy.settings = settings;
    g_autoptr(Spec) spec = settings ? inputs_resolve(runs->inputs, &policy, error) : NULL;
    if (!spec) {
        return false;
    }
    const WorkloadSpec *shown = spec_workload_named(spec, runs->told->view.workload->name);
    RecordOptions options = playback_record_options(shown, ENGINE_AUTO, LESSON_SEED);
    options.events = true;
    g_autoptr(Result) result = result_of_run(spec, &options, error);
    if (!result) {
        return false;
    }
    const RunView run = {result, &result->workloads[shown - spec->workloads]};
    if (is_start && figure->control_count > 0 && !check_start(runs, &run, error)) {
        return false;
    }
    g_autofree char *outcome = figure->outcome ? tell_outcome(figure->outcome, &run, error) : g_strdup("");
    if (!outcome) {
        g_autofree char *where = vary_settings_text(settings);
        g_prefix_error(error, "with %s: ", where);
        return false;
    }
    runs->packed[position] = page_script_pack(json_pack("{so so}", "outcome", json_text(outcome), "playback",
                                                        json_of_playback(result, figure->views)));
    return true;
}

static json_t *json_of_control(const Control *control)
{
    json_t *choices = json_array();
    for (size_t i = 0; i < value_count(control->values); i++) {
        const Value *value = value_at(control->values, i);
        g_autofree char *text = vary_value_text(value);
        g_autofree char *shown = g_strconcat(text, control->unit, NULL);
        json_array_append_new(choices, json_pack("{so so}", "value", json_text(text), "label",
                                                 json_text(g_str_equal(text, "null") ? "none" : shown)));
    }
    return json_pack("{so so so sI}", "label", json_text(control->label), "path", json_text(control->path),
                     "choices", choices, "start", (json_int_t)control->start);
}

static json_t *json_of_step(StepRuns runs, GError **error)
{
    const Figure *figure = &runs.step->figure;
    const size_t count = figure_position_count(figure);
    g_autofree json_t **packed = runs.packed = g_new0(json_t *, count);
    const bool ran = runner_run(count, 0, run_position, &runs, error);
    json_t *controls = json_array(), *list = json_array();
    for (size_t i = 0; i < count; i++) {
        json_array_append_new(list, packed[i]);
    }
    for (size_t i = 0; i < figure->control_count; i++) {
        json_array_append_new(controls, json_of_control(&figure->controls[i]));
    }
    g_autoptr(json_t) step = json_pack("{s[ff] so so}", "zoom_s", figure->from_s, figure->to_s, "controls",
                                       controls, "runs", list);
    return ran ? g_steal_pointer(&step) : NULL;
}

json_t *figure_runs_json(const Telling *telling, GError **error)
{
    const Lesson *lesson = telling->lesson;
    g_autoptr(Inputs) inputs = lesson_inputs(lesson, NULL, error);
    g_autoptr(json_t) steps = inputs ? json_array() : NULL;
    for (size_t i = 0; steps && i < lesson->step_count; i++) {
        json_t *step = json_of_step((StepRuns){inputs, &lesson->steps[i], &telling->steps[i], NULL}, error);
        if (!step) {
            return NULL;
        }
        json_array_append_new(steps, step);
    }
    return g_steal_pointer(&steps);
}
