#include "models/base/round.h"
#include "sim/commands/commands.h"
#include "sim/input/settings/helm_chart.h"
#include "sim/input/settings/vary.h"
#include "sim/output/tune/tune_output.h"
#include "sim/spec/gaps.h"

/* In steps: a round number this near an end of the range is that end. */
#define STEP_SLACK 1e-6

enum {
    MOST_STEPS = 16 /* of a range that was given without a step */
};

/* The least round step that crosses the range in few enough steps. */
static double round_step(const Vary *range)
{
    return round_step_up(fmax((range->high - range->low) / MOST_STEPS, range->whole ? 1 : 0));
}

/* Its ends, and the round numbers between them. */
static Value *round_values(const Vary *range)
{
    Value *values = value_new_list((Origin){g_intern_static_string("--vary"), 0});
    value_append(values, vary_value_at(range, range->low));
    if (range->high > range->low) {
        const double step = round_step(range), first = floor(range->low / step + STEP_SLACK) + 1;
        for (int i = 0; i <= MOST_STEPS && first + i < range->high / step - STEP_SLACK; i++) {
            value_append(values, vary_value_at(range, (first + i) * step));
        }
        value_append(values, vary_value_at(range, range->high));
    }
    return values;
}

static Tuning *search(const Options *options, const Inputs *inputs, GPtrArray *varied, GError **error)
{
    g_autofree TuneRange *ranges = g_new(TuneRange, varied->len);
    for (size_t i = 0; i < varied->len; i++) {
        Vary *vary = varied->pdata[i];
        if (!vary->values) {
            vary->values = round_values(vary);
        }
        ranges[i] = (TuneRange){vary->path, vary->values};
    }
    const TunePlan plan = {.engine = options->engine,
                           .seed = options->seed,
                           .seeds = options->seeds,
                           .threads = options->jobs,
                           .progress = options->progress,
                           .timelines = options->out != NULL,
                           .skip_drills = options->no_drills};
    return tuning_run(inputs, ranges, varied->len, &plan, error);
}

static bool check_whole(const Tuning *tuning, GError **error)
{
    if (tuning->partial) {
        g_set_error(
            error, HPASIM_ERROR, ERROR_SYSTEM,
            "tune: interrupted, so the result is partial: it tried %u combinations and confirmed none",
            tuning->candidates->len);
    }
    return !tuning->partial;
}

static bool varies_withheld(const GPtrArray *varied, const Spec *spec)
{
    for (size_t w = 0; w < spec->workload_count; w++) {
        g_autofree char *prefix = g_strconcat(spec->workloads[w].name, ":", NULL);
        for (guint i = 0; gaps_withhold(spec, &spec->workloads[w]) && i < varied->len; i++) {
            const char *path = ((const Vary *)varied->pdata[i])->path;
            if (g_str_has_prefix(path, prefix) || g_str_has_prefix(path, "*:")) {
                return true;
            }
        }
    }
    return false;
}

bool command_tune(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    g_autoptr(GPtrArray) varied = vary_parse_all(options->vary, opened, error);
    InputOptions input_options = options->inputs;
    input_options.only_modelled = !options->vary;
    g_autoptr(Inputs) inputs = varied ? inputs_open(&input_options, opened, error) : NULL;
    g_autoptr(Spec) spec = inputs ? inputs_resolve(inputs, NULL, error) : NULL;
    if (spec && (gaps_withhold_verdict(spec) || varies_withheld(varied, spec))) {
        outcome_withhold(outcome, options, "hpasim-tune/1", spec);
        return true;
    }
    if (!spec || !helm_chart_check(options->chart, error) ||
        !options_prepare_result(options, RESULT_TUNE, opened, error)) {
        return false;
    }
    g_autoptr(Tuning) tuning = search(options, inputs, varied, error);
    if (!tuning) {
        return false;
    }
    g_autoptr(Patch) patch =
        tuning->best ? patch_new_with_helm(inputs, tuning->best->settings, options->chart, error) : NULL;
    if (tuning->best && !patch) {
        return false;
    }
    outcome->negative = !tuning->best;
    /* First, so that the screen points only to a patch of this run. */
    const bool written = !options->out || tune_files_write(options->out, tuning, patch, options->command,
                                                           outcome->notes, error);
    if (options->json) {
        json_append(outcome->text, json_of_tuning(tuning, patch));
    } else {
        tune_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, tuning, patch,
                         written ? options->out : NULL);
    }
    return written && check_whole(tuning, error);
}
