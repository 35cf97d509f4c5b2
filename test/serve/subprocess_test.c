/* Work in a process of its own. What is expected is the promise of apart.h. */
#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "sim/serve/subprocess.h"

static char *never_answer(G_GNUC_UNUSED const void *context, G_GNUC_UNUSED GError **error)
{
    for (;;) {
        pause();
    }
    return NULL;
}

/* As the scripts' watchdog does. */
static char *end_the_process(G_GNUC_UNUSED const void *context, G_GNUC_UNUSED GError **error)
{
    _exit(2);
}

Test(apart, work_that_never_ends_is_stopped)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(subprocess_run(never_answer, NULL, 1, &error));
    cr_assert(strstr(error->message, "stopped after 1 s"));
}

Test(apart, work_that_ends_its_process_gives_a_message)
{
    g_autoptr(GError) error = NULL;
    cr_assert_null(subprocess_run(end_the_process, NULL, 60, &error));
    cr_assert(strstr(error->message, "without an answer"));
}
