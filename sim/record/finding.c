#include "sim/record/finding.h"

#include "sim/spec/shell.h"

#define KIND_OF(identifier, ...) {__VA_ARGS__},
const FindingKind FINDING_KINDS[CODE_COUNT] = {EACH_FINDING_CODE(KIND_OF)};

const char *finding_level_name(FindingLevel level)
{
    static const char *const names[] = {
        [LEVEL_ERROR] = "error", [LEVEL_WARNING] = "warning", [LEVEL_INFO] = "info"};
    return names[level];
}

static void setting_clear(void *element)
{
    FixSetting *setting = element;
    g_free(setting->path);
    g_free(setting->value);
}

Fix *fix_new(void)
{
    Fix *fix = g_new(Fix, 1);
    *fix = (Fix){.text = g_string_new(NULL), .settings = g_array_new(FALSE, FALSE, sizeof(FixSetting))};
    g_array_set_clear_func(fix->settings, setting_clear);
    return fix;
}

static void fix_free(void *element)
{
    Fix *fix = element;
    g_string_free(fix->text, TRUE);
    g_array_unref(fix->settings);
    g_free(fix);
}

GStrv fix_settings(const Fix *fix)
{
    GStrv settings = g_new0(char *, fix->settings->len + 1);
    for (guint i = 0; i < fix->settings->len; i++) {
        const FixSetting *setting = &g_array_index(fix->settings, FixSetting, i);
        settings[i] = setting->more > 0
                          ? g_strdup_printf("%s=%.0f%s", setting->path, ceil(setting->today + setting->more),
                                            setting->value)
                          : g_strconcat(setting->path, "=", setting->value, NULL);
    }
    return settings;
}

static bool sets(const Fix *fix, const char *path)
{
    for (guint i = 0; fix && i < fix->settings->len; i++) {
        if (g_str_equal(g_array_index(fix->settings, FixSetting, i).path, path)) {
            return true;
        }
    }
    return false;
}

static void add_settings(Fix *to, const Fix *from, const Fix *unless)
{
    for (guint i = 0; i < from->settings->len; i++) {
        const FixSetting *setting = &g_array_index(from->settings, FixSetting, i);
        if (!sets(unless, setting->path)) {
            const FixSetting copy = {g_strdup(setting->path), g_strdup(setting->value), setting->today,
                                     setting->more};
            g_array_append_val(to->settings, copy);
        }
    }
}

Fix *fix_join(const Fix *first, const Fix *second)
{
    Fix *both = fix_new();
    g_string_append(both->text, first->text->str);
    if (!g_string_equal(first->text, second->text)) {
        g_string_append_printf(both->text, " %s", second->text->str);
    }
    add_settings(both, first, second);
    add_settings(both, second, NULL);
    return both;
}

const Fix *finding_likeliest_fix(const Finding *finding)
{
    for (guint i = 0; i < finding->fixes->len; i++) {
        if (((const Fix *)finding->fixes->pdata[i])->settings->len > 0) {
            return finding->fixes->pdata[i];
        }
    }
    return NULL;
}

Finding *finding_new(FindingCode code, FindingLevel level, const char *workload, char *message)
{
    Finding *finding = g_new(Finding, 1);
    *finding = (Finding){.code = FINDING_KINDS[code].code,
                         .level = level,
                         .workload = g_strdup(workload),
                         .start_s = NAN,
                         .settings = g_new0(char *, 1),
                         .id = code,
                         .kind = FINDING_KINDS[code],
                         .fixes = g_ptr_array_new_with_free_func(fix_free)};
    finding->message = message;
    return finding;
}

void finding_free(void *element)
{
    Finding *finding = element;
    g_free(finding->workload);
    g_free(finding->message);
    g_free(finding->fix);
    g_strfreev(finding->settings);
    g_free(finding->tried);
    g_free(finding->shared);
    g_free(finding->callee);
    g_ptr_array_unref(finding->fixes);
    g_free(finding);
}

void finding_show_fix(Finding *finding, FixState state, const Fix *fix, const FixRun *run)
{
    GString *text = g_string_new(fix ? fix->text->str : NULL);
    for (guint i = 0; i < finding->fixes->len; i++) {
        const Fix *advice = finding->fixes->pdata[i];
        if (advice != fix && advice->settings->len == 0) {
            g_string_append_printf(text, "%s%s", text->len > 0 ? " " : "", advice->text->str);
        }
    }
    g_free(finding->fix);
    finding->fix = g_string_free(text, text->len == 0);
    finding->fix_state = state;
    if (state == FIX_HELPS) {
        g_assert(fix);
        g_strfreev(finding->settings);
        finding->settings = fix_settings(fix);
        g_free(finding->tried);
        finding->tried = run ? g_memdup2(run, sizeof *run) : NULL;
    }
}

char *finding_fix_text(const Finding *finding)
{
    GString *text =
        g_string_new(finding->fix_state == FIX_USELESS ? "No setting that was tried helped." : "");
    g_string_append_printf(text, "%s%s", text->len > 0 && finding->fix ? " " : "",
                           finding->fix ? finding->fix : "");
    g_string_append(text, finding->settings[0] ? " Try:" : "");
    for (char **setting = finding->settings; *setting; setting++) {
        shell_append_word(text, "--set");
        shell_append_word(text, *setting);
    }
    return g_string_free(text, FALSE);
}

const Finding *finding_root_cause(const Finding *finding)
{
    while (finding->caused_by) {
        finding = finding->caused_by;
    }
    return finding;
}
