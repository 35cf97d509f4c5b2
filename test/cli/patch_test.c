/* Patches, applied by the real kubectl. The patched manifests must run exactly as the settings do. */
#include <criterion/criterion.h>
#include <gio/gio.h>

#include "sim/input/document/yaml_text.h"
#include "sim/input/settings/patch.h"
#include "sim/output/formats/file_mark.h"
#include "sim/output/formats/gnuplot.h"
#include "sim/output/formats/yaml_out.h"
#include "sim/output/patches/patch_output.h"
#include "sim/output/patches/patch_text.h"
#include "test/support/program.h"

/* Some kubectl versions take a file that begins with a brace for JSON. */
#define DEPLOYMENT                                                                                           \
    "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {selector: {matchLabels: "    \
    "{a: b}},"                                                                                               \
    " template: {metadata: {labels: {a: b}}, spec: {containers: [{name: web, image: 'web:1',"                \
    " env: [{name: A, value: 'off'}, {name: B, value: '010'}], resources: {requests: {cpu: '1'}}}]}}}}"
#define HPA(version, rest)                                                                                   \
    "---\n{apiVersion: autoscaling/" version                                                                 \
    ", kind: HorizontalPodAutoscaler, metadata: {name: web}, spec: {"                                        \
    "scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, minReplicas: 4, maxReplicas: "      \
    "30, " rest "}}"
#define HPA_V1 HPA("v1", "targetCPUUtilizationPercentage: 30")
#define HPA_V2                                                                                               \
    HPA("v2", "metrics: [{type: Resource, resource: {name: cpu, target: {type: Utilization, "                \
              "averageUtilization: 30}}}]")
#define LOAD "--engine flow --duration 12m --load 'curve.spike{base=50,peak=600,at=\"2m\",hold=\"3m\"}'"

static void need_kubectl(void)
{
    g_autofree char *kubectl = g_find_program_in_path("kubectl");
    if (!kubectl) {
        cr_skip_test("kubectl is not installed");
    }
}

/* Its server is a port of ours on which nothing listens, so it cannot reach the developer's cluster. */
static char *kubectl(Scratch *scratch, bool succeeds, const char *words)
{
    g_autoptr(GSocket) socket = g_socket_new(G_SOCKET_FAMILY_IPV4, G_SOCKET_TYPE_STREAM, 0, NULL);
    g_autoptr(GSocketAddress) any = g_inet_socket_address_new_from_string("127.0.0.1", 0);
    cr_assert(g_socket_bind(socket, any, FALSE, NULL));
    g_autoptr(GSocketAddress) bound = g_socket_get_local_address(socket, NULL);
    g_autofree char *server = g_strdup_printf("--server=http://127.0.0.1:%d",
                                              g_inet_socket_address_get_port(G_INET_SOCKET_ADDRESS(bound)));
    scratch_write(scratch, "config", "");
    g_autofree char *line = g_strdup_printf("kubectl %s %s --kubeconfig config", words, server);
    g_auto(GStrv) arguments = g_strsplit(line, " ", -1);
    char *out = NULL;
    g_autofree char *err = NULL;
    int status = 0;
    cr_assert(g_spawn_sync(scratch_path(scratch, "."), arguments, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out,
                           &err, &status, NULL));
    cr_assert_eq(status == 0, succeeds, "%s: %s", line, err);
    return out;
}

static void kubectl_patch(Scratch *scratch, const char *file, PatchType type, const char *patch_file)
{
    g_autofree char *words = g_strdup_printf("patch --local -f %s --type %s --patch-file %s -o yaml", file,
                                             patch_type_name(type), patch_file);
    g_autofree char *out = kubectl(scratch, true, words);
    scratch_write(scratch, file, out);
}

static void write_files(Scratch *scratch, const Patch *patch)
{
    g_auto(ResultFiles) files = {0};
    patch_files_add(&files, patch);
    for (guint i = 0; i < files.names->len; i++) {
        const char *name = files.names->pdata[i];
        scratch_write(scratch, g_str_equal(name, "kustomization.yaml") ? "tuned/kustomization.yaml" : name,
                      ((const GString *)files.texts->pdata[i])->str);
    }
}

/* As the manual says: the component, over the user's own files. */
static char *kustomize(Scratch *scratch, const char *resources)
{
    g_autofree char *own = g_strdup_printf("resources: [%s]\ncomponents: [tuned]\n", resources);
    scratch_write(scratch, "kustomization.yaml", own);
    return kubectl(scratch, true, "kustomize .");
}

static Value *parse(const char *text)
{
    g_autoptr(GError) error = NULL;
    Value *documents = yaml_text_documents(text, g_intern_static_string("text"), NULL, &error);
    cr_assert(documents, "%s", error->message);
    return documents;
}

static bool holds_object(const char *text, const char *object_text)
{
    g_autoptr(Value) objects = parse(text);
    g_autoptr(Value) wanted = parse(object_text);
    bool found = false;
    for (size_t i = 0; i < value_count(objects); i++) {
        found |= value_equal(value_at(objects, i), value_at(wanted, 0));
    }
    return found;
}

static json_t *run_with(Scratch *scratch, const char *files, char **settings)
{
    g_autoptr(GString) arguments = g_string_new("run " LOAD " ");
    g_string_append(arguments, files);
    for (; settings && *settings; settings++) {
        g_string_append_printf(arguments, " --set '%s'", *settings);
    }
    return program_json(scratch, 0, arguments->str);
}

/* `first` gets the first patch, which must be in `version`. `second` may be NULL. */
static void assert_patches(const char *first, const char *second, const char *words, const char *version,
                           guint patches)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = scratch_new();
    const char *names[] = {"first.yaml", "second.yaml"};
    const char *paths[] = {scratch_write(scratch, names[0], first),
                           second ? scratch_write(scratch, names[1], second) : NULL, NULL};
    const char *files = second ? "first.yaml second.yaml" : "first.yaml";
    g_auto(GStrv) settings = g_strsplit(words, " ", -1);
    g_autoptr(json_t) today = run_with(scratch, files, NULL);
    g_autoptr(json_t) promised = run_with(scratch, files, settings);
    cr_assert_not(json_equal(json_at(today, "workloads"), json_at(promised, "workloads")));

    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs =
        inputs_load(&(InputOptions){.files = (char **)paths, .settings = settings}, &error);
    g_autoptr(Patch) patch = patch_new(inputs, NULL, &error);
    cr_assert(patch->holds_options);
    cr_assert_eq(patch->objects->len, patches);
    write_files(scratch, patch);
    g_autofree char *overlaid = kustomize(scratch, second ? "first.yaml, second.yaml" : "first.yaml");
    for (guint i = 0; i < MIN(patches, G_N_ELEMENTS(names)); i++) {
        const ObjectPatch *object = patch->objects->pdata[i];
        g_autofree char *name = patch_file_name(i);
        g_autofree char *text = program_file(scratch, name);
        cr_assert_null(strstr(text, "image"), "%s", text);
        if (i == 0) {
            cr_assert_str_eq(object->api_version, version);
        }
        kubectl_patch(scratch, names[i], object->type, name);
        g_autofree char *result = program_file(scratch, names[i]);
        cr_assert(holds_object(overlaid, result), "%s is not in %s", result, overlaid);
    }
    g_autoptr(json_t) patched = run_with(scratch, files, NULL);
    cr_assert(json_equal(json_at(patched, "workloads"), json_at(promised, "workloads")));
}

Test(patch, an_hpa_and_its_deployment)
{
    assert_patches(HPA_V2, DEPLOYMENT,
                   "hpa.target=70 hpa.minReplicas=null hpa.behavior.scaleUp.tolerance=0.05 requests.cpu=500m",
                   "autoscaling/v2", 2);
}

Test(patch, an_old_version_stays_where_it_can)
{
    assert_patches(HPA_V1, DEPLOYMENT, "hpa.target=70 hpa.minReplicas=2", "autoscaling/v1", 1);
}

Test(patch, an_old_version_moves_where_it_must)
{
    assert_patches(HPA_V1, DEPLOYMENT, "hpa.behavior.scaleDown.stabilizationWindowSeconds=30",
                   "autoscaling/v2", 1);
}

Test(patch, a_scaled_object)
{
    assert_patches("---\n{apiVersion: keda.sh/v1alpha1, kind: ScaledObject, metadata: {name: web}, spec: {"
                   "scaleTargetRef: {name: web}, minReplicaCount: 4, triggers: [{type: cpu, metricType: "
                   "Utilization, metadata: {value: '30'}}]}}",
                   DEPLOYMENT,
                   "hpa.target=70 hpa.minReplicas=2 hpa.behavior.scaleDown.stabilizationWindowSeconds=30",
                   "keda.sh/v1alpha1", 1);
}

Test(patch, a_knative_service)
{
    assert_patches(
        "---\n{apiVersion: serving.knative.dev/v1, kind: Service, metadata: {name: web}, spec: {template: "
        "{spec: {containers: [{image: 'web:1', resources: {requests: {cpu: '1'}}}]}}}}",
        NULL, "knative.target=2 knative.min-scale=3 requests.cpu=500m", "serving.knative.dev/v1", 1);
}

#define WORKLOAD(api, kind, containers)                                                                      \
    "---\n{apiVersion: " api ", kind: " kind                                                                 \
    ", metadata: {name: web}, spec: {selector: {matchLabels: {a: b}},"                                       \
    " template: {metadata: {labels: {a: b}}, spec: {containers: [" containers "]}}}}"
#define WEB(tag, cpu) "{name: web, image: 'web:" tag "', resources: {requests: {cpu: " cpu "}}}"
#define PROXY "{name: proxy, image: 'proxy:1'}"

static Patch *patch_in(Scratch *scratch, const char *manifests, const char *settings_text)
{
    const char *paths[] = {scratch_write(scratch, "app.yaml", manifests), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = (char **)paths}, &error);
    cr_assert(inputs, "%s", error->message);
    g_autoptr(Value) settings = (Value *)yaml_text_option(settings_text, "--set", &error);
    Patch *patch = patch_new(inputs, settings, &error);
    cr_assert(patch, "%s", error->message);
    write_files(scratch, patch);
    return patch;
}

Test(patch, a_newer_image_and_the_order_of_containers_stay)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = scratch_new();
    G_GNUC_UNUSED g_autoptr(Patch) patch =
        patch_in(scratch, WORKLOAD("apps/v1", "Deployment", PROXY "," WEB("1", "2")), "{requests.cpu: 500m}");
    g_autofree char *overlaid = kustomize(scratch, "app.yaml");
    cr_assert(holds_object(overlaid, WORKLOAD("apps/v1", "Deployment", PROXY "," WEB("1", "500m"))));
    scratch_write(scratch, "live.yaml", WORKLOAD("apps/v1", "Deployment", WEB("2", "2") "," PROXY));
    kubectl_patch(scratch, "live.yaml", PATCH_STRATEGIC, "patch.yaml");
    g_autofree char *live = program_file(scratch, "live.yaml");
    cr_assert(holds_object(live, WORKLOAD("apps/v1", "Deployment", WEB("2", "500m") "," PROXY)), "%s", live);
}

Test(patch, the_component_brings_no_object_of_its_own)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = scratch_new();
    G_GNUC_UNUSED g_autoptr(Patch) patch =
        patch_in(scratch, WORKLOAD("apps/v1", "Deployment", WEB("1", "2")), "{requests.cpu: 500m}");
    g_autofree char *alone = kubectl(scratch, true, "kustomize tuned");
    cr_assert_str_empty(alone);
    scratch_write(scratch, "newer.yaml", WORKLOAD("apps/v1", "Deployment", WEB("2", "2") "," PROXY));
    g_autofree char *overlaid = kustomize(scratch, "newer.yaml");
    cr_assert(holds_object(overlaid, WORKLOAD("apps/v1", "Deployment", WEB("2", "500m") "," PROXY)));
}

#define ROLLOUT(containers) WORKLOAD("argoproj.io/v1alpha1", "Rollout", containers)

Test(patch, a_json_patch_fails_on_another_container)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = scratch_new();
    G_GNUC_UNUSED g_autoptr(Patch) patch =
        patch_in(scratch, ROLLOUT(PROXY "," WEB("1", "2")), "{requests.cpu: 500m}");
    scratch_write(scratch, "live.yaml", ROLLOUT(PROXY "," WEB("2", "2")));
    kubectl_patch(scratch, "live.yaml", PATCH_JSON, "patch.yaml");
    g_autofree char *live = program_file(scratch, "live.yaml");
    cr_assert(holds_object(live, ROLLOUT(PROXY "," WEB("2", "500m"))), "%s", live);
    scratch_write(scratch, "live.yaml",
                  ROLLOUT(WEB("2", "2") ", {name: proxy, image: a, resources: {requests: {cpu: 1}}}"));
    g_free(kubectl(scratch, false, "patch --local -f live.yaml --type json --patch-file patch.yaml -o yaml"));
}

Test(patch, recreate_unsets_the_defaulted_rolling_update)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = scratch_new();
    G_GNUC_UNUSED g_autoptr(Patch) patch =
        patch_in(scratch, DEPLOYMENT, "{deployment.strategy.type: Recreate, requests.cpu: 500m}");
    scratch_write(scratch, "live.yaml",
                  "---\n{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {strategy: "
                  "{type: RollingUpdate, rollingUpdate: {maxSurge: 25%}}}}");
    kubectl_patch(scratch, "live.yaml", PATCH_STRATEGIC, "patch.yaml");
    g_autofree char *live = program_file(scratch, "live.yaml");
    assert_says(live, "type: Recreate");
    cr_assert_null(strstr(live, "rollingUpdate"));
    g_autofree char *overlaid = kustomize(scratch, "app.yaml");
    assert_says(overlaid, "rollingUpdate: null");
}

/* Items with few names, so that lists gain, lose, swap and repeat them. */
static Value *random_value(GRand *random, int depth)
{
    static const char *const KEYS[] = {"a", "b/c", "~d", "containers"};
    const Origin origin = {0};
    const int shape = depth == 0 ? 0 : g_rand_int_range(random, 0, 4);
    if (shape == 0) {
        return value_new_number(origin, g_rand_int_range(random, 0, 2));
    }
    Value *value = shape == 1 ? value_new_map(origin) : value_new_list(origin);
    for (int i = g_rand_int_range(random, 0, 4); i > 0; i--) {
        Value *item = random_value(random, depth - 1);
        const char *key = KEYS[g_rand_int_range(random, 0, G_N_ELEMENTS(KEYS))];
        if (shape == 1) {
            value_put(value, key, item);
        } else if (shape == 2) {
            value_append(value, item);
        } else {
            Value *named = value_new_map(origin);
            value_put(named, "name", value_new_string(origin, key));
            value_put(named, "value", item);
            value_append(value, named);
        }
    }
    return value;
}

Test(patch, any_json_patch_turns_before_into_after)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = scratch_new();
    g_autoptr(GRand) random = g_rand_new_with_seed(16);
    g_autoptr(Value) before = value_new_map((Origin){0});
    g_autoptr(Value) after = value_new_map((Origin){0});
    for (int i = 0; i < 300; i++) {
        g_autofree char *key = g_strdup_printf("case%d", i);
        value_put(before, key, random_value(random, 3));
        value_put(after, key, random_value(random, 3));
    }
    g_autoptr(Value) operations = value_new_list((Origin){0});
    diff_append_operations(operations, "/spec", before, after);
    g_autofree char *patch = yaml_block(operations);
    g_autofree char *spec = yaml_line(before);
    g_autofree char *object =
        g_strconcat("apiVersion: a.example/v1\nkind: A\nmetadata: {name: a}\nspec: ", spec, NULL);
    scratch_write(scratch, "patch.yaml", patch);
    scratch_write(scratch, "a.yaml", object);
    kubectl_patch(scratch, "a.yaml", PATCH_JSON, "patch.yaml");
    g_autofree char *text = program_file(scratch, "a.yaml");
    g_autoptr(Value) patched = parse(text);
    cr_assert(value_equal(value_get(value_at(patched, 0), "spec"), after));
}

Test(patch, settings_of_the_scenario_are_listed_apart)
{
    g_autoptr(Scratch) scratch = scratch_new();
    const char *paths[] = {scratch_write(scratch, "app.yaml", DEPLOYMENT "\n---\n" HPA_V2), NULL};
    g_autoptr(GError) error = NULL;
    g_autoptr(Inputs) inputs = inputs_load(&(InputOptions){.files = (char **)paths}, &error);
    g_autoptr(Value) settings = (Value *)yaml_text_option(
        "{app.startup: 5s, hpa.maxReplicas: 9, hpa.minReplicas: 4, control.tolerance: 0.2}", "--set", &error);
    g_autoptr(Patch) patch = patch_new(inputs, settings, &error);
    g_autofree char *elsewhere = yaml_line(patch->elsewhere);
    cr_assert_str_eq(elsewhere, "{app.startup: 5s, control.tolerance: 0.2}");
    cr_assert_eq(patch->objects->len, 1);
    const ObjectPatch *hpa = patch->objects->pdata[0];
    g_autofree char *changes = yaml_line(value_get(hpa->changes, "spec"));
    cr_assert_str_eq(changes, "{maxReplicas: 9}");
    cr_assert_not(patch->holds_options);
}

#define TUNE "tune hpa.yaml web.yaml " LOAD " --seeds 2 --vary hpa.target=30,45 "

static Scratch *with_app(void)
{
    Scratch *scratch = scratch_new();
    scratch_write(scratch, "hpa.yaml", HPA_V2);
    scratch_write(scratch, "web.yaml", DEPLOYMENT);
    return scratch;
}

Test(patch, the_tuned_manifests_give_the_promised_stats)
{
    need_kubectl();
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(json_t) tuned = program_json(scratch, 0, TUNE "--expect failed=90% --out out");
    cr_assert_lt(json_number_at(tuned, "best.cost"), json_number_at(tuned, "baseline.cost"));
    kubectl_patch(scratch, "hpa.yaml", PATCH_JSON, "out/patch.yaml");
    const double seeds = json_number_at(tuned, "seeds");
    double cost = 0;
    for (int i = 0; i < seeds; i++) {
        g_autofree char *files = g_strdup_printf("hpa.yaml web.yaml --expect failed=90%% --seed %.0f",
                                                 json_number_at(tuned, "seed") + i);
        g_autoptr(json_t) run = run_with(scratch, files, NULL);
        cost += json_number_at(run, "cost") / seeds;
    }
    cr_assert_float_eq(cost, json_number_at(tuned, "best.cost"), 1e-9);
    cr_assert_eq(g_file_test(scratch_path(scratch, "out/plot.svg"), G_FILE_TEST_EXISTS),
                 gnuplot_is_installed());
}

Test(patch, the_screen_has_the_change_its_command_and_its_gate)
{
    g_autoptr(Scratch) scratch = with_app();
    g_auto(Ran) ran = program_run(
        scratch, 0,
        TUNE "--expect failed=90% --out 'my out' --kubernetes 1.34 "
             "--feature-gates HPAConfigurableTolerance=true --set hpa.behavior.scaleDown.tolerance=0.05");
    assert_says(ran.out, "30 -> 45");
    assert_says(ran.out, "tolerance: 0.05");
    assert_says(ran.out, "On Kubernetes 1.34, a tolerance in the HPA needs the feature gate");
    assert_says(ran.out, "kubectl patch HorizontalPodAutoscaler.v2.autoscaling/web --type json --patch-file "
                         "'my out/patch.yaml'");
}

Test(patch, a_miss_leaves_no_patch_behind)
{
    g_autoptr(Scratch) scratch = with_app();
    g_autoptr(GString) earlier = g_string_new("{}\n");
    file_seal(earlier, "#");
    const char *stale[] = {scratch_write(scratch, "out/patch.yaml", earlier->str),
                           scratch_write(scratch, "out/patch-2.yaml", earlier->str)};
    g_auto(Ran) ran = program_run(scratch, 1, TUNE "--expect p95=1ms --out out");
    assert_says(ran.out, "against a limit of 1ms");
    cr_assert_not(g_file_test(stale[0], G_FILE_TEST_EXISTS) || g_file_test(stale[1], G_FILE_TEST_EXISTS));
}
