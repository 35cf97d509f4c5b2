/* Manifests from a real kube-apiserver and etcd, through the real kubectl. */
#include "sim/input/live/collect.h"
#include "sim/spec/error.h"
#include "test/live/loopback.h"
#include "test/support/scratch.h"
#include "test/support/spec_from_text.h"

#define MAY_LIST(user, resources)                                                                            \
    "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: " user "},\n"              \
    " rules: [{apiGroups: ['*'], resources: [" resources "], verbs: [list]}]}\n"                             \
    "---\n{apiVersion: rbac.authorization.k8s.io/v1, kind: RoleBinding, metadata: {name: " user "},\n"       \
    " roleRef: {kind: Role, name: " user "}, subjects: [{kind: User, name: " user "}]}\n"

static const char *const OBJECTS[] = {
    "---\n{apiVersion: v1, kind: Namespace, metadata: {name: prod}}\n",
    TEXT_DEPLOYMENT("shop", "requests: {cpu: 500m}"),
    TEXT_HPA("shop", 2, 30, 60),
    "---\n{apiVersion: v1, kind: Secret, metadata: {name: database-password}}\n",
    "---\n{apiVersion: v1, kind: Service, metadata: {name: shop}, spec: {ports: [{port: 80}]}}\n",
    "---\n{apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: shop},\n"
    " spec: {minAvailable: 1, selector: {matchLabels: {app: shop}}}}\n",
    MAY_LIST("reader", "deployments, horizontalpodautoscalers"),
    MAY_LIST("guest", "deployments"),
    NULL,
};

/* Each user's token and context are its name. */
static void use_kubeconfig(Scratch *scratch, int port)
{
    g_autofree char *config = g_strdup_printf(
        "{apiVersion: v1, kind: Config, current-context: admin,\n"
        " clusters: [{name: test, cluster: {server: 'https://127.0.0.1:%d', insecure-skip-tls-verify: "
        "true}}],\n"
        " users: [{name: admin, user: {token: admin}}, {name: reader, user: {token: reader}},\n"
        "  {name: guest, user: {token: guest}}],\n"
        " contexts: [{name: admin, context: {cluster: test, user: admin, namespace: prod}},\n"
        "  {name: reader, context: {cluster: test, user: reader}},\n"
        "  {name: guest, context: {cluster: test, user: guest}}]}\n",
        port);
    g_setenv("KUBECONFIG", scratch_write(scratch, "kubeconfig", config), TRUE);
    g_setenv("HOME", scratch_path(scratch, "."), TRUE);
}

static void assert_fails(const char *context, const char *words)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    cr_assert_null(collect_manifests("prod", context, notes, &error));
    cr_assert_eq(error->code, ERROR_SYSTEM);
    assert_has(error->message, words);
}

static void the_namespace_reads_as_manifests(void)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GError) error = NULL;
    g_autofree char *text = collect_manifests(NULL, NULL, notes, &error);
    cr_assert(text, "%s", error->message);
    cr_assert_eq(notes->len, 0);
    assert_has(text, "PodDisruptionBudget");
    cr_assert(!strstr(text, "database-password") && !strstr(text, "last-applied"));
    g_autoptr(Spec) spec = spec_from_text(text, NULL, NULL);
    cr_assert_eq(spec->workload_count, 1);
    cr_assert_str_eq(spec->workloads[0].name, "shop");
}

static void what_may_not_be_listed_is_said(void)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = collect_manifests("prod", "reader", notes, NULL);
    cr_assert(text && notes->len > 0);
    assert_has(text, "\"maxReplicas\": 30");
    assert_has((char *)notes->pdata[0], "may not list statefulsets.apps");
    assert_fails("guest", "cannot list resource \"horizontalpodautoscalers\"");
    assert_fails("no such; context", "no such; context");
}

Test(kube_apiserver, a_namespace_is_read_through_kubectl)
{
#ifdef __SANITIZE_ADDRESS__
    cr_skip_test("the servers take too long to start twice");
#endif
    if (!is_installed("kube-apiserver") || !is_installed("etcd") || !is_installed("kubectl") ||
        !is_installed("openssl")) {
        cr_skip_test("kube-apiserver, etcd, kubectl and openssl are not all installed");
    }
    g_autoptr(Scratch) scratch = scratch_new();
    const char *folder = scratch_path(scratch, ".");
    const int port = free_port(), etcd_port = free_port(), peer_port = free_port();
    use_kubeconfig(scratch, port);
    scratch_write(scratch, "tokens.csv", "admin,admin,1,system:masters\nreader,reader,2\nguest,guest,3\n");
    g_autofree char *objects = g_strjoinv("", (char **)OBJECTS);
    scratch_write(scratch, "objects.yaml", objects);
    cr_assert(
        succeeds(start_in(folder, "openssl ecparam -name prime256v1 -genkey -noout -out accounts.key")));
    GSubprocess *etcd =
        start_in(folder,
                 "etcd --data-dir=etcd --unsafe-no-fsync --listen-client-urls=http://127.0.0.1:%d "
                 "--advertise-client-urls=http://127.0.0.1:%d --listen-peer-urls=http://127.0.0.1:%d "
                 "--initial-advertise-peer-urls=http://127.0.0.1:%d "
                 "--initial-cluster=default=http://127.0.0.1:%d",
                 etcd_port, etcd_port, peer_port, peer_port, peer_port);
    GSubprocess *server =
        start_in(folder,
                 "kube-apiserver --etcd-servers=http://127.0.0.1:%d --bind-address=127.0.0.1 "
                 "--advertise-address=127.0.0.1 "
                 "--secure-port=%d --endpoint-reconciler-type=none --cert-dir=. --token-auth-file=tokens.csv "
                 "--authorization-mode=RBAC --service-account-key-file=accounts.key "
                 "--service-account-signing-key-file=accounts.key --service-account-issuer=https://127.0.0.1 "
                 "--service-cluster-ip-range=10.96.0.0/16 --enable-priority-and-fairness=false",
                 etcd_port, port);
    for (int tries = 0; !succeeds(start_in(folder, "kubectl get --raw=/readyz")); tries++) {
        cr_assert_lt(tries, 120, "kube-apiserver did not start");
        g_usleep(G_USEC_PER_SEC);
    }
    cr_assert(succeeds(start_in(folder, "kubectl apply --validate=false --filename=objects.yaml")));
    the_namespace_reads_as_manifests();
    what_may_not_be_listed_is_said();
    stop(server);
    stop(etcd);
}

Test(kube_apiserver, without_kubectl_files_are_asked_for)
{
    g_autoptr(Scratch) scratch = scratch_new();
    g_setenv("PATH", scratch_path(scratch, "."), TRUE);
    assert_fails(NULL, "give the manifests as files");
}
