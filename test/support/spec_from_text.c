#include "test/support/spec_from_text.h"

#include <criterion/criterion.h>
#include <string.h>

#include "test/support/scratch.h"

static Inputs *load(InputText text, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new();
    char *files[] = {(char *)scratch_write(scratch, "app.yaml", text.manifests),
                     text.scenario ? (char *)scratch_write(scratch, "scenario.lua", text.scenario) : NULL,
                     NULL};
    text.options.files = files;
    return inputs_load(&text.options, error);
}

Inputs *inputs_from_text(InputText text)
{
    g_autoptr(GError) error = NULL;
    Inputs *inputs = load(text, &error);
    cr_assert_not_null(inputs, "%s", error->message);
    return inputs;
}

Spec *spec_try_text(InputText text, GError **error)
{
    g_autoptr(Inputs) inputs = load(text, error);
    return inputs ? inputs_resolve(inputs, NULL, error) : NULL;
}

Spec *spec_from_text(const char *manifests, const char *scenario, char **settings)
{
    g_autoptr(GError) error = NULL;
    Spec *spec = spec_try_text((InputText){manifests, scenario, {.settings = settings}}, &error);
    cr_assert_not_null(spec, "%s", error->message);
    return spec;
}

void assert_text_refused(InputText text, const char *words)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Spec) spec = spec_try_text(text, &error);
    cr_assert_null(spec, "accepted, expected a message with: %s", words);
    cr_assert(g_error_matches(error, HPASIM_ERROR, ERROR_INPUT));
    cr_expect_not_null(strstr(error->message, words), "expected \"%s\" in: %s", words, error->message);
}

bool spec_assumes(const Spec *spec, const char *words)
{
    for (guint i = 0; i < spec->assumptions->len; i++) {
        if (strstr(spec->assumptions->pdata[i], words)) {
            return true;
        }
    }
    return false;
}
