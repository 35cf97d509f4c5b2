#include "sim/output/init/starter.h"
#include "sim/spec/format.h"
#include "sim/spec/shell.h"

enum {
    MEANING_COLUMN = 20,
    MOST_NAMED = 5,
};

static void draw_guess(Screen *screen, const char *key, const char *meaning)
{
    screen_row(screen, STYLE_PLAIN, key, MEANING_COLUMN, "%s", meaning);
}

static void draw_calls(Screen *screen, const CallHints *hints)
{
    g_autoptr(GPtrArray) callees = g_ptr_array_new();
    for (size_t i = 0; i < hints->spec->workload_count; i++) {
        if (call_hints_has_caller(hints, i)) {
            g_ptr_array_add(callees, (char *)call_hints_name(hints, i));
        }
    }
    if (callees->len > 0) {
        g_autofree char *names = format_list(callees, MOST_NAMED, "");
        screen_row(
            screen, STYLE_PLAIN, "calls", MEANING_COLUMN,
            "guessed from addresses in the manifests, and not in force until you remove the dashes. Then the "
            "load of %s comes from the callers, so give `load` only to the front doors",
            names);
    }
    if (hints->dependencies->len > 0) {
        g_autofree char *names = format_list(hints->dependencies, MOST_NAMED, "");
        screen_row(screen, STYLE_PLAIN, "dependencies", MEANING_COLUMN,
                   "%s, guessed from URLs; remove the dashes there and at `calls` together", names);
    }
}

static void draw_guesses(Screen *screen, const Starter *starter)
{
    bool metrics = false;
    for (guint i = 0; i < starter->shown->len; i++) {
        metrics |= starter_guesses_metrics(starter->shown->pdata[i]);
    }
    screen_heading(screen, "It runs as it is, on guesses. Replace these before you trust a result:");
    const WorkloadSpec *first = starter->shown->pdata[0];
    const Runtime *suggested = runtime_guess(pod_template_main(&first->pod));
    g_autofree char *runtime =
        suggested ? g_strdup_printf("%s looks like \"%s\", which is not in force until you say so",
                                    first->name, suggested->name)
                  : g_strdup("which server is it? That decides its workers, its cores and what SIGTERM does");
    draw_guess(screen, "runtime", runtime);
    draw_guess(screen, "load",
               workload_is_autoscaled(first)
                   ? "a made-up surge, sized to the autoscaler"
                   : "made up to keep the pods half busy, as nothing is autoscaled");
    draw_guess(screen, "cpu_per_request", "it decides how many pods a load needs");
    draw_guess(screen, "startup", "new pods are taken to start at once, which flatters any autoscaler");
    if (metrics) {
        draw_guess(screen, "metrics", "what each measures is guessed from its name or query");
    }
    draw_calls(screen, starter->hints);
    draw_guess(screen, "expect", "nothing passes or fails until you set it");
}

static void draw_command(Screen *screen, const char *name, const Starter *starter, const char *flag,
                         const char *value)
{
    g_autoptr(GString) line = g_string_new("hpasim");
    shell_append_word(line, name);
    shell_append_word(line, starter->path);
    if (flag) {
        shell_append_word(line, flag);
        shell_append_word(line, value);
    }
    screen_code(screen, 2, line->str);
}

static void draw_next(Screen *screen, const Starter *starter)
{
    const WorkloadSpec *first = starter->shown->pdata[0];
    screen_heading(screen, "Next");
    draw_command(screen, "run", starter, NULL, NULL);
    draw_command(screen, "explain", starter, NULL, NULL);
    draw_command(screen, "compare", starter, NULL, NULL);
    if (workload_is_autoscaled(first)) {
        draw_command(screen, "tune", starter, starter->spec->workload_count > 1 ? "--workload" : NULL,
                     first->name);
    } else {
        g_autofree char *range = g_strdup_printf("%s=1..%.15g", starter->policy.path, starter->policy.value);
        draw_command(screen, "tune", starter, "--vary", range);
    }
}

void starter_screen_draw(Screen *screen, const Starter *starter)
{
    const size_t count = starter->spec->workload_count;
    if (count == 1) {
        screen_wrap(screen, STYLE_PLAIN, 0, "Wrote %s for %s.", starter->path,
                    starter->spec->workloads[0].name);
    } else {
        screen_wrap(screen, STYLE_PLAIN, 0, "Wrote %s, with entries for %u of the %zu workloads.",
                    starter->path, starter->shown->len, count);
    }
    if (starter->copy) {
        screen_wrap(
            screen, STYLE_PLAIN, 0,
            "Wrote %s: what bears on scaling in the piped manifests. It will not follow their source. "
            "To judge changes, as in CI, delete it and its entry in `manifests`, and pipe the manifests to "
            "each command; "
            "ci-gate takes their command with --render.",
            starter->copy);
    }
    if (starter->annotations) {
        screen_wrap(screen, STYLE_PLAIN, 0,
                    "Wrote %s: completion for editors that use the Lua language server.",
                    starter->annotations);
    }
    draw_guesses(screen, starter);
    draw_next(screen, starter);
}
