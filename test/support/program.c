#include "test/support/program.h"

#include <criterion/criterion.h>
#include <gio/gio.h>

void ran_clear(Ran *ran)
{
    g_free(ran->out);
    g_free(ran->err);
}

Ran program_run_in(Scratch *scratch, Surroundings surroundings, int status, const char *arguments)
{
    g_autofree char *binary = g_shell_quote(HPASIM_BINARY);
    g_autofree char *line = g_strconcat(binary, " ", arguments, NULL);
    g_auto(GStrv) words = NULL;
    cr_assert(g_shell_parse_argv(line, NULL, &words, NULL));
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(
        G_SUBPROCESS_FLAGS_STDERR_PIPE | (surroundings.output_fd ? 0 : G_SUBPROCESS_FLAGS_STDOUT_PIPE));
    g_subprocess_launcher_set_cwd(launcher, scratch_path(scratch, "."));
    if (surroundings.input) {
        g_subprocess_launcher_set_stdin_file_path(launcher, scratch_path(scratch, surroundings.input));
    }
    if (surroundings.output_fd) {
        g_subprocess_launcher_take_stdout_fd(launcher, surroundings.output_fd);
    }
    if (surroundings.path) {
        g_subprocess_launcher_setenv(launcher, "PATH", surroundings.path, TRUE);
    }
    g_autoptr(GSubprocess) child = g_subprocess_launcher_spawnv(launcher, (const char *const *)words, NULL);
    cr_assert_not_null(child, "cannot start %s", HPASIM_BINARY);
    Ran ran = {0};
    cr_assert(g_subprocess_communicate_utf8(child, NULL, NULL, &ran.out, &ran.err, NULL),
              "`%s` printed what is not UTF-8", arguments);
    cr_assert(g_subprocess_get_if_exited(child), "`%s` died: %s", arguments, ran.err);
    ran.status = g_subprocess_get_exit_status(child);
    cr_assert_eq(ran.status, status, "`%s` exited %d, expected %d: %s", arguments, ran.status, status,
                 ran.err);
    return ran;
}

Ran program_run(Scratch *scratch, int status, const char *arguments)
{
    return program_run_in(scratch, (Surroundings){0}, status, arguments);
}

json_t *program_json(Scratch *scratch, int status, const char *arguments)
{
    g_autofree char *line = g_strconcat(arguments, " --json", NULL);
    g_auto(Ran) ran = program_run(scratch, status, line);
    json_t *json = json_loads(ran.out, 0, NULL);
    cr_assert_not_null(json, "not JSON alone:\n%s", ran.out);
    return json;
}

json_t *json_at(json_t *json, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, ".", -1);
    for (size_t i = 0; steps[i]; i++) {
        json = json_is_array(json) ? json_array_get(json, g_ascii_strtoull(steps[i], NULL, 10))
                                   : json_object_get(json, steps[i]);
        cr_assert_not_null(json, "no %s in %s", steps[i], path);
    }
    return json;
}

double json_number_at(json_t *json, const char *path)
{
    const json_t *number = json_at(json, path);
    cr_assert(json_is_number(number), "%s is not a number", path);
    return json_number_value(number);
}

char *program_file(Scratch *scratch, const char *name)
{
    char *text = NULL;
    cr_assert(g_file_get_contents(scratch_path(scratch, name), &text, NULL, NULL), "no file %s", name);
    return text;
}

void program_write_app(Scratch *scratch, const char *file, const char *name, int min_replicas,
                       int max_replicas)
{
    g_autofree char *text =
        g_strdup_printf("apiVersion: apps/v1\n"
                        "kind: Deployment\n"
                        "metadata: {name: %s}\n"
                        "spec:\n"
                        "  selector: {matchLabels: {app: %s}}\n"
                        "  template:\n"
                        "    metadata: {labels: {app: %s}}\n"
                        "    spec:\n"
                        "      containers:\n"
                        "        - name: app\n"
                        "          image: shop:1.4\n"
                        "          resources: {requests: {cpu: 1, memory: 256Mi}, limits: {cpu: 1}}\n"
                        "          readinessProbe: {httpGet: {path: /, port: 80}, periodSeconds: 1}\n"
                        "---\n"
                        "apiVersion: autoscaling/v2\n"
                        "kind: HorizontalPodAutoscaler\n"
                        "metadata: {name: %s}\n"
                        "spec:\n"
                        "  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: %s}\n"
                        "  minReplicas: %d\n"
                        "  maxReplicas: %d\n"
                        "  metrics:\n"
                        "    - {type: Resource, resource: {name: cpu, target: {type: Utilization, "
                        "averageUtilization: 50}}}\n",
                        name, name, name, name, name, min_replicas, max_replicas);
    scratch_write(scratch, file, text);
}

Scratch *scratch_with_app(const char *file, int min_replicas, int max_replicas)
{
    Scratch *scratch = scratch_new();
    program_write_app(scratch, file, "web", min_replicas, max_replicas);
    return scratch;
}
