#include "sim/commands/commands.h"
#include "sim/output/sweep/shard_file.h"
#include "sim/output/sweep/sweep_output.h"
#include "sim/spec/limits.h"

enum {
    NODES_PER_ROW = 40, /* of a shard's file, at most */
    MOST_IN_SHARD = LIMIT_JSON_NODES / NODES_PER_ROW,
};

static void note_skipped(const Sweep *sweep, GPtrArray *notes)
{
    for (size_t i = 0; i < sweep->rows->len; i++) {
        const SweepRow *row = sweep_row(sweep, i);
        if (row->problem) {
            g_autofree char *name = sweep_name(sweep, row->index);
            g_ptr_array_add(notes,
                            g_strdup_printf("Skipped %zu of %u combinations, such as %s: %s",
                                            sweep_skipped(sweep), sweep->rows->len, name, row->problem));
            return;
        }
    }
}

bool sweep_report(const Sweep *sweep, const Options *options, Outcome *outcome, GError **error)
{
    if (options->json) {
        json_append_sweep(outcome->text, sweep);
        note_skipped(sweep, outcome->notes);
    } else {
        sweep_screen_draw(&(Screen){.text = outcome->text, .style = options->style}, sweep);
    }
    return !options->out || sweep_files_write(options->out, sweep, outcome->notes, error);
}

static bool report_shard(const Sweep *sweep, const Inputs *inputs, const Options *options, Outcome *outcome,
                         GError **error)
{
    if (!options->json) {
        g_ptr_array_add(outcome->notes,
                        g_strdup("This is one shard of the sweep; merge needs its output with --json."));
        return sweep_report(sweep, options, outcome, error);
    }
    g_auto(Fingerprint) fingerprint = fingerprint_of(sweep, inputs);
    shard_file_append(outcome->text, sweep, &fingerprint);
    note_skipped(sweep, outcome->notes);
    return !options->out || sweep_files_write(options->out, sweep, outcome->notes, error);
}

static bool check_whole(const Sweep *sweep, GError **error)
{
    if (sweep->partial) {
        g_set_error(error, HPASIM_ERROR, ERROR_SYSTEM,
                    "sweep: interrupted, so the result is partial: it has %u of %zu combinations",
                    sweep->rows->len, sweep_shard_size(sweep));
    }
    return !sweep->partial;
}

/* Before the work is done, since merge would refuse its file. */
static bool check_shard_size(const Sweep *sweep, const Options *options, GError **error)
{
    if (options->shards && options->json && sweep_shard_size(sweep) > MOST_IN_SHARD) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "--shard: a shard of %zu combinations, expected at most %d so that merge can read it; "
                    "use more shards",
                    sweep_shard_size(sweep), MOST_IN_SHARD);
        return false;
    }
    return true;
}

bool command_sweep(const Options *options, Outcome *outcome, GError **error)
{
    g_autoptr(OpenedFiles) opened = opened_files_new();
    if (!options->vary) {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT,
                    "sweep: nothing to vary, expected --vary, such as --vary hpa.target=40..80:10");
        return false;
    }
    g_autoptr(GPtrArray) axes = vary_parse_all(options->vary, opened, error);
    g_autoptr(Sweep) sweep = axes ? sweep_new(axes, error) : NULL;
    g_autoptr(Inputs) inputs = sweep ? inputs_open(&options->inputs, opened, error) : NULL;
    if (!inputs || !options_prepare_result(options, RESULT_SWEEP, opened, error)) {
        return false;
    }
    const SweepPlan plan = {options->engine, options->seed, options_seeds(options), options->jobs,
                            options->progress};
    sweep->shard = options->shard;
    sweep->shards = MAX(options->shards, 1);
    return check_shard_size(sweep, options, error) && sweep_run(sweep, inputs, &plan, error) &&
           (options->shards ? report_shard(sweep, inputs, options, outcome, error)
                            : sweep_report(sweep, options, outcome, error)) &&
           check_whole(sweep, error);
}
