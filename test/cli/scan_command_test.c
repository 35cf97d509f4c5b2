/* `scan` with nothing to work on, against a mock Prometheus that has no series and a mock kubectl. */
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <glib/gstdio.h>
#include <microhttpd.h>

#include "sim/cli/flags.h"
#include "test/support/program.h"

static enum MHD_Result respond(G_GNUC_UNUSED void *context, struct MHD_Connection *connection,
                               G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const char *method,
                               G_GNUC_UNUSED const char *version, G_GNUC_UNUSED const char *data,
                               size_t *size, void **state)
{
    static const char EMPTY[] = "{\"status\":\"success\",\"data\":{\"resultType\":\"vector\",\"result\":[]}}";
    if (!*state || *size > 0) {
        *state = connection;
        *size = 0;
        return MHD_YES;
    }
    struct MHD_Response *response =
        MHD_create_response_from_buffer(strlen(EMPTY), (void *)EMPTY, MHD_RESPMEM_PERSISTENT);
    const enum MHD_Result result = MHD_queue_response(connection, MHD_HTTP_OK, response);
    MHD_destroy_response(response);
    return result;
}

/* Only the scratch folder is in PATH, so the real kubectl cannot run. */
static Ran scan_fails(Scratch *scratch, const char *words)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_INTERNAL_POLLING_THREAD, 0, NULL, NULL, respond,
                                                 NULL, MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_END);
    cr_assert(daemon);
    g_autofree char *arguments =
        g_strdup_printf("scan %s --prometheus http://127.0.0.1:%d", words,
                        MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    const Ran ran = program_run_in(scratch, (Surroundings){.path = scratch_path(scratch, ".")}, 2, arguments);
    MHD_stop_daemon(daemon);
    return ran;
}

Test(scan_command, without_any_data_it_fails_and_changes_no_file)
{
    static const char EARLIER[] = "{\"format\": \"hpasim-scan/1\"}";
    g_autoptr(Scratch) scratch = scratch_with_app("app.yaml", 1, 2);
    scratch_write(scratch, "out/summary.json", EARLIER);
    scratch_write(scratch, "out/web/summary.json", EARLIER);
    g_auto(Ran) ran =
        scan_fails(scratch, "app.yaml --namespace prod --since 3d --until 2026-03-05T00:00:00Z --out out");
    assert_says(ran.err, "namespace prod has data for the 3d until 2026-03-05 00:00 UTC");
    g_autofree char *whole = program_file(scratch, "out/summary.json");
    g_autofree char *own = program_file(scratch, "out/web/summary.json");
    cr_expect_str_eq(whole, EARLIER);
    cr_expect_str_eq(own, EARLIER);
}

Test(scan_command, a_namespace_without_workloads_is_named)
{
    g_autoptr(Scratch) scratch = scratch_new();
    const char *kubectl =
        scratch_write(scratch, "kubectl",
                      "#!/bin/sh\ncase $2 in\n"
                      "--verbs*) echo priorityclasses.scheduling.k8s.io ;;\n"
                      "priority*) echo '{\"items\": [{\"apiVersion\": \"scheduling.k8s.io/v1\", \"kind\": "
                      "\"PriorityClass\", \"metadata\": {\"name\": \"high\"}, \"value\": 1}]}' ;;\n"
                      "*) echo '{\"items\": []}' ;;\nesac\n");
    cr_assert_eq(g_chmod(kubectl, 0700), 0);
    g_auto(Ran) ran = scan_fails(scratch, "--namespace prod");
    assert_says(ran.err, "no workload in the namespace prod");
}

Test(scan_command, the_printed_command_has_each_header_without_its_value)
{
    Typed typed = {.values[FLAG_HEADER] = (char *[]){"X-Scope-OrgID: shop", "Authorization:a:b", NULL}};
    g_autofree char *line = flags_command_line("scan", &typed);
    cr_expect_str_eq(line, "hpasim scan --header 'X-Scope-OrgID: HIDDEN' --header 'Authorization: HIDDEN'");
}
