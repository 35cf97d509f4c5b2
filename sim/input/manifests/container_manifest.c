#include "sim/input/manifests/container_manifest.h"

#include <string.h>

#include "sim/input/manifests/resource_list.h"
#include "sim/spec/limits.h"

void container_manifest_resources(Reading *reading, const Field *resources, Resources *requests,
                                  Resources *limits)
{
    const Field requested = field_get(resources, "requests");
    const Field limited = field_get(resources, "limits");
    *requests = resource_list_read(reading, &requested);
    *limits = resource_list_read_ceilings(reading, &limited);
    resource_list_check_at_most(&requested, *requests, *limits, "its limit");
    if (requests->of[RESOURCE_GPU] != RESOURCE_UNSET &&
        requests->of[RESOURCE_GPU] != limits->of[RESOURCE_GPU]) {
        field_fail(&requested, "GPUs cannot be overcommitted, expected a limit equal to the request");
    }
}

/* In a probe, 0 stands for the default. */
static int32_t probe_number(const Field *probe, const char *key, int32_t fallback)
{
    const Field field = field_get(probe, key);
    const int32_t number = (int32_t)field_integer(&field, 0, 0, INT32_MAX);
    return number ? number : fallback;
}

static void require_one_handler(const Field *owner, const char *last)
{
    const char *const *handlers = FIELD_WORDS("httpGet", "exec", "tcpSocket", last);
    int count = 0;
    for (; *handlers; handlers++) {
        const Field handler = field_get(owner, *handlers);
        count += field_present(&handler);
    }
    if (count != 1) {
        field_fail(owner, "found %d handlers, expected one of httpGet, exec, tcpSocket or %s", count, last);
    }
}

static Probe read_probe(Reading *reading, const Field *container, const char *key, ContainerRole role)
{
    const Field field = field_get(container, key);
    if (!field_present(&field)) {
        return (Probe){0};
    }
    if (role == CONTAINER_INIT) {
        field_fail(&field,
                   "an init container has no probes, expected restartPolicy: Always to make it a sidecar");
    }
    require_one_handler(&field, "grpc");
    const Field http = field_get(&field, "httpGet"), grpc = field_get(&field, "grpc");
    const Probe probe = {.present = true,
                         .is_request = field_present(&http) || field_present(&grpc),
                         .initial_delay_ms = probe_number(&field, "initialDelaySeconds", 0) * SECOND_MS,
                         .period_ms = probe_number(&field, "periodSeconds", 10) * SECOND_MS,
                         .timeout_ms = probe_number(&field, "timeoutSeconds", 1) * SECOND_MS,
                         .success_threshold = probe_number(&field, "successThreshold", 1),
                         .failure_threshold = probe_number(&field, "failureThreshold", 3)};
    if (probe.success_threshold != 1 && !g_str_equal(key, "readinessProbe")) {
        const Field threshold = field_get(&field, "successThreshold");
        field_expected(&threshold, "1, as only a readiness probe may have more");
    }
    if (probe_number(&field, "terminationGracePeriodSeconds", 0) > 0) {
        g_ptr_array_add(reading->unmodelled, "a probe's terminationGracePeriodSeconds");
    }
    return probe;
}

static void append_words(GString *line, const Value *words)
{
    for (size_t i = 0; i < value_count(words); i++) {
        const char *word = value_string(value_at(words, i));
        g_string_append_printf(line, "%s ", word ? word : "");
    }
}

static const char *read_command(Spec *spec, const Field *container)
{
    g_autoptr(GString) line = g_string_new(NULL);
    append_words(line, value_get(container->value, "command"));
    append_words(line, value_get(container->value, "args"));
    return line->len > 0 ? spec_printf(spec, "%s", g_strchomp(line->str)) : NULL;
}

/* The time that a command such as `sh -c "sleep 15; nginx -s quit"` spends in `sleep`. `only` tells whether
 * it does nothing else. */
static double seconds_asleep(const Value *command, bool *only)
{
    g_autoptr(GString) line = g_string_new(NULL);
    append_words(line, command);
    g_auto(GStrv) words = g_strsplit_set(line->str, " \t\n;&", -1);
    double seconds = 0;
    bool sleeping = false;
    *only = true;
    for (char **word = words; *word; word++) {
        const char *name = strrchr(*word, '/') ? strrchr(*word, '/') + 1 : *word;
        if (**word == '\0') {
            continue;
        }
        char *unit;
        const double number = g_ascii_strtod(*word, &unit);
        if (sleeping && g_ascii_isdigit(**word) && g_strv_contains(FIELD_WORDS("", "s", "m"), unit)) {
            seconds += *unit == 'm' ? 60 * number : number;
        } else if (!g_strv_contains(FIELD_WORDS("sleep", "sh", "bash", "ash", "-c"), name)) {
            *only = false;
        }
        sleeping = g_str_equal(name, "sleep");
    }
    return seconds;
}

static TimeMs read_pre_stop(Reading *reading, const Field *hook, const char *container)
{
    if (!field_present(hook)) {
        return 0;
    }
    require_one_handler(hook, "sleep");
    const Field sleep = field_get(hook, "sleep");
    if (field_present(&sleep)) {
        const Field seconds = field_get(&sleep, "seconds");
        return field_integer(&seconds, 0, 0, INT32_MAX) * SECOND_MS;
    }
    bool only_sleeps;
    const Value *command = value_get(value_get(hook->value, "exec"), "command");
    const TimeMs at_zero_ms = MIN(time_from_s(seconds_asleep(command, &only_sleeps)), LIMIT_DURATION_MS);
    if (reading->workload && (!command || !only_sleeps)) {
        spec_assume(reading->spec,
                    "%s: the preStop hook of container %s takes %.15g s; only a sleep in it is counted.",
                    reading->workload->name, container, time_to_s(at_zero_ms));
    }
    return at_zero_ms;
}

/* A container is not ready before its postStart hook has returned. */
static void read_post_start(Reading *reading, const Field *hook)
{
    if (!field_present(hook)) {
        return;
    }
    require_one_handler(hook, "sleep");
    bool only_sleeps;
    const double sleep_s = value_number(value_get(value_get(hook->value, "sleep"), "seconds")) +
                           seconds_asleep(value_get(value_get(hook->value, "exec"), "command"), &only_sleeps);
    if (reading->workload && sleep_s > 0) {
        spec_not_modelled(reading->spec, reading->workload->name, "postStart",
                          "the hook's sleep does not delay readiness; count it in app.startup");
    } else {
        reading_leave_out(reading, hook);
    }
}

static void read_restart_rules(Reading *reading, const Field *container, ContainerRole role)
{
    const char *policy = value_string(value_get(container->value, "restartPolicy"));
    const bool has_rules = value_count(value_get(container->value, "restartPolicyRules")) > 0;
    const bool may_stay_down =
        g_strcmp0(policy, "Never") == 0 || (role == CONTAINER_REGULAR && g_strcmp0(policy, "OnFailure") == 0);
    if (reading->workload && role != CONTAINER_INIT && (has_rules || may_stay_down)) {
        spec_not_modelled(reading->spec, reading->workload->name, "container restartPolicy",
                          "a container that ends is always restarted, alone");
    }
}

static void leave_out_the_rest(Reading *reading, const Field *container)
{
    const Field resources = field_get(container, "resources");
    const Field claims = field_get(&resources, "claims");
    reading_leave_out(reading, &claims);
}

Container container_manifest_read(Reading *reading, const Field *container, bool init)
{
    const Field name = field_require(container, "name");
    const Field image = field_require(container, "image");
    const Field restart = field_get(container, "restartPolicy");
    const bool restarts = field_choice(&restart, -1, FIELD_WORDS("Always", "OnFailure", "Never")) == 0;
    Container read = {.name = manifest_read_name(&name, false),
                      .image = field_string(&image, ""),
                      .command = read_command(reading->spec, container),
                      .role = !init      ? CONTAINER_REGULAR
                              : restarts ? CONTAINER_SIDECAR
                                         : CONTAINER_INIT};
    read_restart_rules(reading, container, read.role);
    const Field resources = field_get(container, "resources");
    container_manifest_resources(reading, &resources, &read.requests, &read.limits);
    read.startup = read_probe(reading, container, "startupProbe", read.role);
    read.readiness = read_probe(reading, container, "readinessProbe", read.role);
    read.liveness = read_probe(reading, container, "livenessProbe", read.role);
    const Field lifecycle = field_get(container, "lifecycle");
    const Field pre_stop = field_get(&lifecycle, "preStop");
    read.pre_stop_ms = read_pre_stop(reading, &pre_stop, read.name);
    const Field post_start = field_get(&lifecycle, "postStart");
    read_post_start(reading, &post_start);
    leave_out_the_rest(reading, container);
    return read;
}
