#include "sim/cli/dispatch.h"

#include <string.h>

#include "sim/cli/flags.h"
#include "sim/input/document/suggest.h"
#include "sim/serve/server.h"

#define INPUT_FLAGS                                                                                          \
    (LOAD_FLAGS | FLAG(WORKLOAD) | FLAG(DURATION) | FLAG(SET) | FLAG(EXPECT) | FLAG(KUBERNETES) |            \
     FLAG(FEATURE_GATES) | FLAG(JSON))
#define RUN_FLAGS (INPUT_FLAGS | FLAG(SEED) | FLAG(ENGINE) | FLAG(JOBS) | FLAG(SAMPLE) | FLAG(OUT))

#define ABOUT_FILES                                                                                          \
    "FILE... is any mix of one Lua scenario, manifests (YAML or JSON), folders of manifests, and - for "     \
    "standard input."

typedef struct {
    const char *name;
    const char *operands; /* in brackets if it can do without */
    CommandFunc function;
    FlagSet flags;
    const char *summary;
    const char *about;
    const char *examples[3];
} Command;

static const Command COMMANDS[] = {
    {"run",
     "FILE...",
     command_run,
     RUN_FLAGS | FLAG(FULL),
     "simulate once: what the cluster does, why, and what it costs",
     ABOUT_FILES
     " Without a load, each autoscaled workload gets a surge sized to it. The exit status is 1 if "
     "an expectation is missed.",
     {"hpasim run app.yaml",
      "hpasim run k8s/ --load traffic.csv --set app.cpu_per_request=5ms --out results/day",
      "helm template shop ./chart | hpasim run - --load 300 --expect p95=200ms"}},
    {"explain",
     "FILE...",
     command_explain,
     INPUT_FLAGS | FLAG(SEED) | FLAG(ENGINE) | FLAG(JOBS) | FLAG(FULL) | FLAG(AT),
     "where the lag went, or why the HPA did what it did at one moment",
     ABOUT_FILES " Each time that there were too few pods, or too many, is split into stages. For the worst, "
                 "it runs again with other settings and names the one that helped most.",
     {"hpasim explain app.yaml --load traffic.csv", "hpasim explain scenario.lua --at 5m30s"}},
    {"compare",
     "FILE...",
     command_compare,
     RUN_FLAGS | FLAG(POLICY) | FLAG(SEEDS),
     "run the manifests beside other policies, on the same traffic",
     ABOUT_FILES " The policies are the scenario's `policies` and those of --policy. Each runs on several "
                 "seeds, so that a difference can be told from noise.",
     {"hpasim compare scenario.lua --seeds 10 --out results/policies",
      "hpasim compare app.yaml --policy proposed=new-hpa.yaml --load traffic.csv"}},
    {"tune",
     "FILE...",
     command_tune,
     (RUN_FLAGS & ~FLAG(SAMPLE)) | FLAG(VARY) | FLAG(SEEDS),
     "search for the cheapest settings that meet your expectations",
     ABOUT_FILES
     " Without --vary it picks ranges for each autoscaler. Without expectations it looks for a lower "
     "cost at today's latency and failures. It searches on --seeds seeds and confirms on "
     "others. The exit status is 1 if nothing meets the goal.",
     {"hpasim tune app.yaml --load traffic.csv --expect p95=200ms --out results/tuned",
      "hpasim tune scenario.lua --vary hpa.target=40..80 --vary hpa.behavior.scaleUp.tolerance=0,0.05,0.1"}},
    {"sweep",
     "FILE...",
     command_sweep,
     (RUN_FLAGS & ~FLAG(SAMPLE)) | FLAG(VARY) | FLAG(SHARD) | FLAG(SEEDS) | FLAG(FULL),
     "run every combination of some settings",
     ABOUT_FILES " Each combination runs on several seeds; an invalid one is reported and skipped. Ctrl-C "
                 "keeps what is finished, and makes the exit status 3.",
     {"hpasim sweep scenario.lua --vary hpa.target=40..80:10",
      "hpasim sweep app.yaml --vary hpa.minReplicas=2,5,8 --vary app.startup=30s..2m:30s --out "
      "results/grid"}},
    {"merge",
     "FILE...",
     command_merge,
     FLAG(FULL) | FLAG(JSON) | FLAG(OUT),
     "join the shares of a sweep that ran on several machines",
     "Each FILE holds the output of sweep --shard I/N --json, of one share or several; - is standard input. "
     "The result is that of the whole sweep. Shares that are missing, repeated, partial or from different "
     "inputs are refused.",
     {"hpasim merge shares/*.json --out results/grid"}},
    {"fit",
     "FILE...",
     command_fit,
     FLAG(OBSERVED) | FLAG(WORKLOAD) | FLAG(LOAD_COLUMN) | FLAG(LOAD_VALUES) | FLAG(LOAD_GAPS) |
         FLAG(LOAD_DATES) | FLAG(LOAD_FROM) | FLAG(LOAD_SCALE) | FLAG(SET) | FLAG(KUBERNETES) |
         FLAG(FEATURE_GATES) | FLAG(JSON) | FLAG(SEED) | FLAG(SEEDS) | FLAG(ENGINE) | FLAG(JOBS) | FLAG(OUT),
     "estimate the app's costs from measurements, and backtest them",
     ABOUT_FILES " The measurements need the series rps, cpu_cores and replicas; ready, memory_bytes, p50_s "
                 "and p95_s tell more. --out writes a scenario that replays the measured load.",
     {"hpasim fit app.yaml --observed week.csv --out fitted",
      "hpasim fit k8s/ --observed rps=rps.json --observed cpu_cores=cpu.json --observed replicas=pods.json"}},
    {"check",
     "FILE...",
     command_check,
     INPUT_FLAGS,
     "validate the manifests and list what is wrong, without simulating",
     ABOUT_FILES " The exit status is 2 for what the API server would refuse, and 1 for a finding of level "
                 "error.",
     {"hpasim check k8s/", "kubectl get deploy,hpa -o yaml | hpasim check - --kubernetes 1.33"}},
    {"serve",
     "[FILE...]",
     command_serve,
     FLAG(PORT) | FLAG(LOAD) | FLAG(WORKLOAD) | FLAG(DURATION) | FLAG(SET) | FLAG(KUBERNETES) |
         FLAG(FEATURE_GATES) | FLAG(SEED) | FLAG(ENGINE),
     "open a playground in the browser: move sliders, and see the charts follow",
     "It offers the lessons, and FILE... if given: any mix of one Lua scenario, manifests and folders of "
     "manifests. It listens on 127.0.0.1 only, until Ctrl-C.",
     {"hpasim serve", "hpasim serve app.yaml --load traffic.csv --port 0"}},
    {"replay",
     "RECORDING",
     command_replay,
     FLAG(JSON),
     "feed a recording of a real controller to the simulated HPA",
     "RECORDING is a file in the format hpa-recording/1, or - for standard input. Each sync gives a line of "
     "JSON. Where the recording has the controller's own answer the two are compared, and a difference makes "
     "the exit status 1.",
     {"hpasim replay surge.jsonl"}},
    {"learn",
     "[LESSON...]",
     command_learn,
     FLAG(SET) | FLAG(FULL) | FLAG(EXPORT),
     "take a lesson on how autoscaling behaves, told from real runs",
     "Without a LESSON it lists them. LESSON is a name or number from that list, or a Lua file of your own. "
     "--set runs its steps again with your change. The exit status is 1 if a run contradicts its lesson.",
     {"hpasim learn lag", "hpasim learn lag --set app.startup=2m", "hpasim learn --export class"}},
};

static void draw_heading(Screen *screen, const char *heading)
{
    screen_end_line(screen);
    screen_wrap(screen, INK_BOLD, 0, "%s", heading);
}

/* Never broken, so that it can be pasted. */
static void draw_example(Screen *screen, const char *example)
{
    screen_put(screen, INK_PLAIN, "  %s", example);
    screen_end_line(screen);
}

static void draw_overview(Screen *screen)
{
    screen_wrap(screen, INK_PLAIN, 0,
                "hpasim simulates Kubernetes autoscaling offline, from your manifests and a load.");
    draw_heading(screen, "Usage: hpasim COMMAND [FILE...] [FLAGS]");
    draw_heading(screen, "Commands");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        screen_put(screen, INK_PLAIN, "  %s", COMMANDS[i].name);
        screen_wrap(screen, INK_PLAIN, 12, "%s", COMMANDS[i].summary);
    }
    draw_heading(screen, "Examples");
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        draw_example(screen, COMMANDS[i].examples[0]);
    }
    screen_end_line(screen);
    screen_wrap(screen, INK_PLAIN, 0,
                "hpasim COMMAND --help lists its flags; hpasim --version names the release.");
    screen_wrap(screen, INK_PLAIN, 0,
                "Exit status: 0 fine, 1 the answer is no, 2 bad input or usage, 3 anything else.");
}

static void draw_help(Screen *screen, const Command *command)
{
    screen_wrap(screen, INK_PLAIN, 0, "hpasim %s: %s", command->name, command->summary);
    screen_end_line(screen);
    screen_wrap(screen, INK_BOLD, 0, "Usage: hpasim %s %s [FLAGS]", command->name, command->operands);
    screen_end_line(screen);
    screen_wrap(screen, INK_PLAIN, 0, "%s", command->about);
    draw_heading(screen, "Flags");
    flags_draw_help(screen, command->flags | FLAG(HELP));
    draw_heading(screen, command->examples[1] ? "Examples" : "Example");
    for (size_t i = 0; i < G_N_ELEMENTS(command->examples) && command->examples[i]; i++) {
        draw_example(screen, command->examples[i]);
    }
}

static const Command *find_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(COMMANDS) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(COMMANDS); i++) {
        if (strcmp(name, COMMANDS[i].name) == 0) {
            return &COMMANDS[i];
        }
        names[i] = COMMANDS[i].name;
    }
    g_autofree char *hint = suggest_text(name, names);
    g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "hpasim: \"%s\" is not a command, %s", name, hint);
    return NULL;
}

static bool call(const Command *command, char **arguments, Screen *screen, Progress *progress,
                 Outcome *outcome, GError **error)
{
    g_auto(Typed) typed = {0};
    if (!flags_parse(arguments, command->flags | FLAG(HELP), &typed, error)) {
        return false;
    }
    if (typed.given[FLAG_HELP]) {
        draw_help(screen, command);
        return true;
    }
    if (!typed.files && command->operands[0] != '[') {
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "%s: no file given, expected %s, as in: %s",
                    command->name, command->operands, command->examples[0]);
        return false;
    }
    g_autofree char *line = flags_command_line(command->name, &typed);
    Options options = {.command = line, .style = screen->style, .progress = progress};
    return flags_read(&typed, &options, error) && command->function(&options, outcome, error);
}

bool dispatch(char **arguments, ScreenStyle style, Progress *progress, Outcome *outcome, GError **error)
{
    Screen screen = {.text = outcome->text, .style = style};
    if (!arguments[0]) {
        draw_overview(&screen);
        g_set_error(error, HPASIM_ERROR, ERROR_INPUT, "hpasim: no command given");
        return false;
    }
    if (strcmp(arguments[0], "--version") == 0) {
        screen_wrap(&screen, INK_PLAIN, 0, "hpasim " HPASIM_VERSION);
        return true;
    }
    const bool asks_help = g_strv_contains((const char *const[]){"--help", "-h", "help", NULL}, arguments[0]);
    if (asks_help && !arguments[1]) {
        draw_overview(&screen);
        return true;
    }
    const Command *command = find_command(arguments[asks_help ? 1 : 0], error);
    if (command && asks_help) {
        draw_help(&screen, command);
        return true;
    }
    return command && call(command, arguments, &screen, progress, outcome, error);
}
