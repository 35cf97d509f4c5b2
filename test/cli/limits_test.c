/* The limits of docs/limits.md, by each way in. The program runs under caps on memory and CPU time, so a
 * limit that is checked too late kills it. The caps are far above what any case needs. */
#include <criterion/criterion.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "test/support/program.h"

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define SANITIZED
#endif
#endif

enum {
    CAP_CPU_S = 120,
    CAP_GIB = 2,
};

typedef struct {
    const char *command; /* for a shell */
    const char *says;    /* with status 2; NULL: it must succeed */
    const char *script;  /* what s.lua holds, or NULL */
} Case;

#define CHECK "hpasim check app.yaml "
#define RUN "hpasim run app.yaml "
#define SCRIPT CHECK "s.lua"
#define LOAD(setup) setup " return { apps = { web = { load = c } } }"
#define DOUBLED(curve, times) LOAD("local c = " curve " for _ = 1, " #times " do c = c + c end")
#define POOL(keys) "--set 'cluster={pools: [{cpu: 1, memory: 1Gi" keys "}]}' "

/* Defines `workloads`, a list of so many Deployments. */
#define WORKLOADS(count)                                                                                     \
    "local workloads = {} for i = 1, " #count " do local labels = { app = 'w' .. i }\n"                      \
    "  workloads[i] = { apiVersion = 'apps/v1', kind = 'Deployment', metadata = { name = 'w' .. i },\n"      \
    "    spec = { selector = { matchLabels = labels }, template = { metadata = { labels = labels },\n"       \
    "      spec = { containers = { { name = 'app', image = 'shop:1.4' } } } } } } end\n"

/* Files that are refused for their size alone are sparse. `many` has under 2,048 files, as GLib leaks a table
 * on purpose when it interns more names than that. */
static const char FILES[] =
    "truncate -s 67108865 big.yaml big.lua big.jsonl && truncate -s 1073741825 big.csv shares.json\n"
    "printf '{\"data\":%67108865s' '' >big.json\n"
    "mkdir big many circle && ln -s ../big.yaml big/ && ln -s /dev/stdin stdin.lua\n"
    "cp app.yaml circle/ && ln -s . circle/self && ln -s loop.yaml loop.yaml\n"
    "nest() { printf \"%$1s\" '' | tr ' ' '['; printf \"%$1s\" '' | tr ' ' ']'; }\n"
    "nest 101 >deep.yaml && { echo {}; nest 200; } >deep.json\n"
    "{ echo '{apiVersion: v1, kind: Secret, data:'; nest 99; echo '}'; } >shallow.yaml\n"
    "{ echo '{a0: &a0 x'; for i in $(seq 23); do echo \", a$i: &a$i [*a$((i - 1)), *a$((i - 1))]\"; done; "
    "echo '}'; } >aliases.yaml\n"
    "for i in $(seq 2001); do echo \"--- {apiVersion: apps/v1, kind: Deployment, metadata: {name: w$i}}\" "
    ">>many/$((i / 2)).yaml; done\n"
    "printf 't,rps\\n0,1\\n17280001,1\\n' >long.csv\n";

static const Case CASES[] = {
    {.command = "hpasim check big.yaml", .says = "limit of 64 MiB"},
    {.command = "hpasim check big", .says = "limit of 64 MiB"},
    {.command = "hpasim check big.lua", .says = "limit of 64 MiB"},
    {.command = "hpasim learn big.lua", .says = "limit of 64 MiB"},
    {.command = "hpasim replay big.jsonl", .says = "limit of 64 MiB"},
    {.command = "hpasim serve big.yaml --port 0", .says = "limit of 64 MiB"},
    {.command = "hpasim compare app.yaml --policy p=big.yaml", .says = "limit of 64 MiB"},
    {.command = RUN "--load big.json", .says = "limit of 64 MiB"},
    {.command = "yes '# text' | hpasim check -", .says = "limit of 64 MiB"},
    {.command = "yes | hpasim check stdin.lua", .says = "limit of 64 MiB"},
    {SCRIPT, "limit of 64 MiB", "return { policies = { p = { manifests = 'big.yaml' } } }"},
    {.command = RUN "--load big.csv", .says = "limit of 1 GiB"},
    {.command = "hpasim fit app.yaml --observed big.csv", .says = "limit of 1 GiB"},
    {.command = "hpasim merge shares.json", .says = "limit of 1 GiB"},
    {SCRIPT, "limit of 1 GiB", LOAD("local c = curve.trace { file = 'big.csv' }")},
    {.command = "yes , | tr -d '\\n' | " RUN "--load /dev/stdin", .says = "limit of 1 MiB"},
    {.command = "(echo t,rps; yes 1,1) | " RUN "--load /dev/stdin", .says = "the same time"},
    {.command = "yes '' | " RUN "--load /dev/stdin", .says = "no table"},
    {.command = "mkdir pipes && mkfifo pipes/app.yaml && hpasim check pipes", .says = "a pipe"},
    {.command = "hpasim check /dev/zero", .says = "NUL bytes"},
    {.command = RUN "--load /dev/zero", .says = "NUL bytes"},
    {.command = "hpasim check loop.yaml", .says = "symbolic links"},
    {.command = "hpasim check circle"},

    {.command = CHECK "shallow.yaml"},
    {.command = CHECK "deep.yaml", .says = "limit of 100 levels"},
    {.command = CHECK "deep.json", .says = "limit of 100 levels"},
    {.command = "hpasim merge deep.json", .says = "limit of 100 levels"},
    {.command = "tail -n 1 deep.json | hpasim replay -", .says = "limit of 100 levels"},
    {.command = CHECK "--set \"hpa.behavior=$(cat deep.yaml)\"", .says = "limit of 100 levels"},
    {SCRIPT, "limit of 100", "local t = {} t.apps = t return t"},
    {.command = CHECK "aliases.yaml", .says = "limit of 5 million"},
    {.command = CHECK "--set \"hpa.behavior=$(cat aliases.yaml)\"", .says = "limit of 5 million"},
    {SCRIPT, "limit of 5 million",
     "local t = ('x'):rep(1e5) for _ = 1, 60 do t = { t, t } end return { notes = t }"},
    {SCRIPT, "limit of 5 million",
     "local list = {} for i = 1, 1e4 do list[i] = function() return i end end return { [('x'):rep(1e6)] = "
     "list }"},

    {.command = "printf '[&s x%0100000d%s]' 0 \"$(printf ', *s%.0s' $(seq 700))\" | hpasim check -",
     .says = "aliases repeat is over the limit of 64 MiB"},
    {.command = "(echo [; yes 1, | head -n 12000001) | hpasim merge -", .says = "limit of 12 million"},

    {.command = CHECK "--duration 400d"},
    {.command = RUN "--duration 34560001", .says = "400 days"},
    {.command = RUN "--sample 401d", .says = "400 days"},
    {.command = RUN "--duration 400d --sample 1s --out out", .says = "at most 3,000,000"},
    {.command = RUN "--load long.csv", .says = "long.csv: the trace lasts"},
    {SCRIPT, "400 days", "return { events = { { at = '401d', rollout = true } } }"},

    {"hpasim check s.lua", NULL, WORKLOADS(2000) "return { manifests = workloads }"},
    {.command = "hpasim check many", .says = "limit of 2,000"},
    {SCRIPT, "limit of 2,000", WORKLOADS(2000) "return { policies = { p = { manifests = workloads } } }"},
    {.command = CHECK "--set deployment.replicas=200000"},
    {.command = RUN "--set deployment.replicas=200001", .says = "limit of 200,000"},
    {.command = RUN "--set hpa.maxReplicas=2000000000 --load 1e9", .says = "limit of 200,000"},
    {SCRIPT, "limit of 200,000", "return { policies = { p = { ['deployment.replicas'] = 200001 } } }"},
    {SCRIPT, "limit of 200,000",
     "return { events = { { at = 1, set = { ['deployment.replicas'] = 200001 } } } }"},
    {SCRIPT, "to 200000", "return { events = { { at = 1, scale = 200001 } } }"},
    {.command = CHECK "--set app.startup_cpu=1000001", .says = "limit of 1,000,000 cores"},
    {.command = CHECK "--set 'app.containers.proxy={injected: true, requests: {memory: 33Ti}}'",
     .says = "limit of 32Ti"},
    {.command = CHECK "--set 'app.containers.proxy={injected: true, cpu_per_request: 25h}'",
     .says = "to 24h"},
    {.command = CHECK "--set 'app.containers.proxy={injected: true, cpu_per_request: 5m}'",
     .says = "millicores"},
    {.command = RUN "--duration 1m --set limits.memory=1Pi | tr -d '\\n ' | grep -q takenas32Ti"},
    {.command = CHECK
     "--set 'app.containers.proxy={injected: true, requests: {cpu: 1, memory: 1Mi}, limits: {memory: 1Pi}}'"},
    {.command = "echo '{apiVersion: v1, kind: LimitRange, metadata: {name: a}, spec: {limits: [{type: "
                "Container, defaultRequest: {memory: 1Mi}, "
                "max: {memory: 100Ti}}]}}' | " CHECK "-"},
    {.command = CHECK POOL(", min: 10000")},
    {.command = RUN POOL(", min: 10001"), .says = "limit of 10,000 nodes"},
    {.command = RUN POOL("") "--set hpa.maxReplicas=20000 --load 1e6", .says = "limit of 10,000 nodes"},
    {SCRIPT, "limit of 1,000",
     "local t = {} for i = 1, 1001 do t['c' .. i] = { injected = true } end return { apps = { web = { "
     "containers = t } } }"},
    {"hpasim check s.lua", "limit of 200,000",
     WORKLOADS(100) "local t = {} for i = 1, 2001 do t[i] = { at = i, set = { ['*:app.startup'] = i } } end\n"
                    "return { manifests = workloads, events = t }"},

    {.command = CHECK "--load 1e9"},
    {.command = RUN "--load 2e9", .says = "to 1000000000"},
    {.command = RUN "--set app.load_scale=1e9", .says = "limit of 1000000000"},
    {.command = RUN "--load 'curve.every { period = \"1ms\", count = 1e7 }'", .says = "limit of 1000000000"},
    {.command = RUN "--load 1e9 --engine requests", .says = "limit of 10 billion"},
    {SCRIPT, NULL, DOUBLED("curve.noise { sd = 0.1 }", 13)},
    {SCRIPT, "limit of 10,000 terms", DOUBLED("curve.noise { sd = 0.1 }", 14)},
    {SCRIPT, "limit of 10,000 instants", DOUBLED("curve.every { period = '1ms' }", 4)},
    {SCRIPT " --duration 400d", "limit of 100 million calls",
     LOAD("local c = curve.noise { sd = 0 } for i = 1, 3 do c = c + function() return i end end")},

    {.command = "hpasim compare app.yaml --seeds 10001", .says = "to 10000"},
    {.command = "hpasim sweep app.yaml --vary hpa.target=1..1e12:1", .says = "a million"},
    {.command = "hpasim sweep app.yaml --vary hpa.target=1..1001:1 --vary hpa.maxReplicas=1..1000:1",
     .says = "a million"},
    {.command = "hpasim tune app.yaml $(seq -f '--vary app.k%g=1..500001:1' 100)", .says = "a million"},

    {SCRIPT, "limit of 256 MiB", "return ('x'):rep(256 << 20)"},
    {SCRIPT, "limit of 1 MiB", "return { notes = { ('x'):rep((1 << 20) + 1) } }"},
    {SCRIPT, "in one call", LOAD("local function c() for _ = 1, 1e15 do end end")},
    {SCRIPT, "binary chunk", "\033Lua"},
};

static void set_caps(G_GNUC_UNUSED void *unused)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit){CAP_CPU_S, CAP_CPU_S});
#ifndef SANITIZED /* a sanitizer reserves terabytes */
    setrlimit(RLIMIT_AS, &(struct rlimit){(rlim_t)CAP_GIB << 30, (rlim_t)CAP_GIB << 30});
#endif
}

static void expect_case(Scratch *scratch, Case one)
{
    if (one.script) {
        scratch_write(scratch, "s.lua", one.script);
    }
    g_autofree char *line = g_strconcat("set -e; hpasim() { \"$0\" \"$@\"; }\n", one.command, NULL);
    g_autofree char *said = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(scratch_path(scratch, "."), (char *[]){"sh", "-c", line, HPASIM_BINARY, NULL},
                           NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL, set_caps, NULL, NULL,
                           &said, &status, NULL));
    cr_expect(WIFEXITED(status) && WEXITSTATUS(status) == (one.says ? 2 : 0) &&
                  (!one.says || strstr(said, one.says)),
              "%s\n%s\nexpected %s, got the status %d and: %.500s", one.command, one.script ? one.script : "",
              one.says ? one.says : "success", WEXITSTATUS(status), said);
}

Test(limits, are_named_when_passed_by_any_way_in)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    expect_case(scratch, (Case){.command = FILES});
    for (size_t i = 0; i < G_N_ELEMENTS(CASES); i++) {
        expect_case(scratch, CASES[i]);
    }
}

Test(limits, pipes_and_files_that_do_not_fit_name_their_cause)
{
    static const Case WAYS[] = {
        {.command = "printf 't,rps\\n0,1\\n9,1\\n' | iconv -t UTF-16 | " RUN "--load /dev/stdin"},
        {.command = "printf '\\n {\"status\": \"error\"}' | iconv -t UTF-16 | " RUN "--load /dev/stdin",
         .says = "Prometheus answered"},
        {.command = "(printf '\\376'; printf '\\377'; iconv -t UTF-16BE app.yaml) | hpasim check -"},
        {.command = "(iconv -t UTF-16 app.yaml; printf x) | hpasim check -",
         .says = "its byte order mark names"},
        {.command = "iconv -t UTF-16LE app.yaml | hpasim check -", .says = "UTF-16 with a byte order mark"},
        {.command = "printf '[time],rps\\n0,1 req/second\\n9,1 req/second\\n' | " RUN "--load /dev/stdin"},
        {.command = "printf '\\n\\nt,rps\\n0,1\\n9,x\\n' | " RUN "--load /dev/stdin", .says = "stdin:5"},
        {.command = "printf 't,rps\\n0,1\\n\\357\\273\\277t,rps\\n' | " RUN "--load /dev/stdin",
         .says = ":3: found a byte order mark"},
        {.command = "printf 'a: 1\\n---\\n\\357\\273\\277b: 2\\n' | hpasim check -",
         .says = ":3: found a byte order mark"},
        {.command = "echo '```' >fenced.json && " RUN "--load fenced.json", .says = ":1: not valid JSON"},
        {.command = "echo '[1, 2]' >list.json && " RUN "--load list.json", .says = "no trace"},
        {.command = "cat app.yaml | hpasim serve /dev/fd/0 --port 0", .says = "is a pipe"},
        {.command = "echo | hpasim serve app.yaml --load /dev/stdin --port 0", .says = "is a pipe"},
        {"hpasim check s.lua other.yaml", "`manifests` from the scenario",
         "return { manifests = 'app.yaml' }"},
        {.command = "mkdir k && cp app.yaml other.yaml k && touch k/kustomization.yaml && hpasim check k",
         .says = "kustomize build"},
        {.command = "echo '{apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: "
                    "web}, spec: {minReplicas: 2}}' | hpasim compare app.yaml --policy p=-",
         .says = "kubectl patch"},
    };
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    program_write_app(scratch, "other.yaml", "web", 1, 3);
    for (size_t i = 0; i < G_N_ELEMENTS(WAYS); i++) {
        expect_case(scratch, WAYS[i]);
    }
}

Test(limits, a_script_that_is_stuck_in_a_pattern_leaves_an_earlier_result_as_it_was)
{
    g_autoptr(Scratch) scratch = scratch_new();
    program_write_app(scratch, "app.yaml", "web", 1, 10);
    expect_case(scratch, (Case){.command = RUN "--load 1 --duration 1m --out out && cp -r out earlier"});
    expect_case(scratch,
                (Case){RUN "s.lua --out out", "limit of 5 s",
                       "local function stuck() return ('a'):rep(40):find(('a*'):rep(40) .. 'b') end\n"
                       "return { apps = { web = { autoscaler = stuck } } }"});
    expect_case(scratch, (Case){.command = "diff -r out earlier >&2"});
}
