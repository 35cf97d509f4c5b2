/* The fields of a pod template, from k8s.io/api/core/v1. */
#include "sim/input/document/schema.h"

// clang-format off
const SchemaField SCHEMA_METADATA[] = {
    TEXT("name"), TEXT("namespace"), TEXT_MAP("labels"), TEXT_MAP("annotations"), TEXT("generateName"),
    TEXT("uid"), TEXT("resourceVersion"), WHOLE("generation"), TEXT("selfLink"), TEXT("creationTimestamp"),
    TEXT("deletionTimestamp"), WHOLE("deletionGracePeriodSeconds"), TEXTS("finalizers"),
    ANY("ownerReferences"), ANY("managedFields"), {0}};

static const SchemaField REQUIREMENT[] = {TEXT("key"), TEXT("operator"), TEXTS("values"), {0}};

const SchemaField SCHEMA_SELECTOR[] = {
    TEXT_MAP("matchLabels"), OBJECTS("matchExpressions", REQUIREMENT), {0}};

static const SchemaField EXEC[] = {TEXTS("command"), {0}};
static const SchemaField TCP_SOCKET[] = {ANY("port"), TEXT("host"), {0}};
static const SchemaField NAME_AND_VALUE[] = {TEXT("name"), TEXT("value"), {0}};
static const SchemaField HTTP_GET[] = {
    TEXT("path"), ANY("port"), TEXT("host"), TEXT("scheme"), OBJECTS("httpHeaders", NAME_AND_VALUE),
    SINCE(37, "protocol"), {0}};
static const SchemaField GRPC[] = {WHOLE("port"), TEXT("service"), SINCE(37, "mode"), {0}};

static const SchemaField PROBE[] = {
    OBJECT("httpGet", HTTP_GET), OBJECT("exec", EXEC), OBJECT("tcpSocket", TCP_SOCKET), OBJECT("grpc", GRPC),
    WHOLE("initialDelaySeconds"), WHOLE("periodSeconds"), WHOLE("timeoutSeconds"), WHOLE("successThreshold"),
    WHOLE("failureThreshold"), WHOLE("terminationGracePeriodSeconds"), {0}};

static const SchemaField SLEEP[] = {WHOLE("seconds"), {0}};
static const SchemaField HOOK[] = {
    OBJECT("exec", EXEC), OBJECT("httpGet", HTTP_GET), OBJECT("tcpSocket", TCP_SOCKET),
    OBJECT("sleep", SLEEP), {0}};
static const SchemaField LIFECYCLE[] = {
    OBJECT("postStart", HOOK), OBJECT("preStop", HOOK), SINCE(33, "stopSignal"), {0}};

static const SchemaField RESOURCES[] = {ANY("requests"), ANY("limits"), ANY("claims"), {0}};
static const SchemaField PORT[] = {
    TEXT("name"), WHOLE("containerPort"), TEXT("protocol"), WHOLE("hostPort"), TEXT("hostIP"), {0}};
static const SchemaField ENV[] = {TEXT("name"), TEXT("value"), ANY("valueFrom"), {0}};
static const SchemaField ENV_FROM[] = {TEXT("prefix"), ANY("configMapRef"), ANY("secretRef"), {0}};
static const SchemaField VOLUME_MOUNT[] = {
    TEXT("name"), TEXT("mountPath"), FLAG("readOnly"), TEXT("subPath"), TEXT("subPathExpr"),
    TEXT("mountPropagation"), TEXT("recursiveReadOnly"), SINCE(37, "bindMountOptions"), {0}};

static const SchemaField CONTAINER_SECURITY[] = {
    ANY("capabilities"), FLAG("privileged"), ANY("seLinuxOptions"), ANY("windowsOptions"), WHOLE("runAsUser"),
    WHOLE("runAsGroup"), FLAG("runAsNonRoot"), FLAG("readOnlyRootFilesystem"),
    FLAG("allowPrivilegeEscalation"), TEXT("procMount"), ANY("seccompProfile"), ANY("appArmorProfile"), {0}};

static const SchemaField CONTAINER[] = {
    TEXT("name"), TEXT("image"), OBJECT("resources", RESOURCES), TEXTS("command"), TEXTS("args"),
    OBJECTS("ports", PORT), OBJECTS("env", ENV), OBJECTS("envFrom", ENV_FROM),
    OBJECT("readinessProbe", PROBE), OBJECT("livenessProbe", PROBE), OBJECT("startupProbe", PROBE),
    OBJECT("lifecycle", LIFECYCLE), OBJECTS("volumeMounts", VOLUME_MOUNT), ANY("volumeDevices"),
    TEXT("imagePullPolicy"), OBJECT("securityContext", CONTAINER_SECURITY), TEXT("workingDir"),
    ANY("resizePolicy"), TEXT("restartPolicy"), SINCE(34, "restartPolicyRules"),
    TEXT("terminationMessagePath"), TEXT("terminationMessagePolicy"), FLAG("stdin"), FLAG("stdinOnce"),
    FLAG("tty"), {0}};

static const SchemaField EMPTY_DIR[] = {TEXT("medium"), ANY("sizeLimit"), SINCE(37, "mode"), {0}};
static const SchemaField VOLUME[] = {
    TEXT("name"), OBJECT("emptyDir", EMPTY_DIR), ANY("configMap"), ANY("secret"), ANY("projected"),
    ANY("persistentVolumeClaim"), ANY("hostPath"), ANY("downwardAPI"), ANY("csi"), ANY("ephemeral"),
    SINCE(31, "image"), ANY("nfs"), ANY("iscsi"), ANY("fc"), ANY("awsElasticBlockStore"), ANY("azureDisk"),
    ANY("azureFile"), ANY("cephfs"), ANY("cinder"), ANY("flexVolume"), ANY("flocker"),
    ANY("gcePersistentDisk"), ANY("gitRepo"), ANY("glusterfs"), ANY("photonPersistentDisk"),
    ANY("portworxVolume"), ANY("quobyte"), ANY("rbd"), ANY("scaleIO"), ANY("storageos"),
    ANY("vsphereVolume"), {0}};

static const SchemaField POD_SECURITY[] = {
    ANY("seLinuxOptions"), ANY("windowsOptions"), WHOLE("runAsUser"), WHOLE("runAsGroup"),
    FLAG("runAsNonRoot"), ANY("supplementalGroups"), SINCE(31, "supplementalGroupsPolicy"), WHOLE("fsGroup"),
    ANY("sysctls"), TEXT("fsGroupChangePolicy"), ANY("seccompProfile"), ANY("appArmorProfile"),
    SINCE(32, "seLinuxChangePolicy"), {0}};

static const SchemaField TERMS[] = {
    ANY("requiredDuringSchedulingIgnoredDuringExecution"),
    ANY("preferredDuringSchedulingIgnoredDuringExecution"), {0}};
static const SchemaField AFFINITY[] = {
    OBJECT("nodeAffinity", TERMS), OBJECT("podAffinity", TERMS), OBJECT("podAntiAffinity", TERMS), {0}};
static const SchemaField TOLERATION[] = {
    TEXT("key"), TEXT("operator"), TEXT("value"), TEXT("effect"), WHOLE("tolerationSeconds"), {0}};
static const SchemaField SPREAD[] = {
    WHOLE("maxSkew"), TEXT("topologyKey"), TEXT("whenUnsatisfiable"),
    OBJECT("labelSelector", SCHEMA_SELECTOR), WHOLE("minDomains"), TEXT("nodeAffinityPolicy"),
    TEXT("nodeTaintsPolicy"), TEXTS("matchLabelKeys"), {0}};

static const SchemaField POD[] = {
    OBJECTS("containers", CONTAINER), OBJECTS("initContainers", CONTAINER), OBJECTS("volumes", VOLUME),
    {"resources", SCHEMA_OBJECT, 32, RESOURCES}, ANY("overhead"), TEXT("restartPolicy"),
    WHOLE("terminationGracePeriodSeconds"), TEXT_MAP("nodeSelector"), OBJECT("affinity", AFFINITY),
    OBJECTS("tolerations", TOLERATION), OBJECTS("topologySpreadConstraints", SPREAD),
    TEXT("priorityClassName"), WHOLE("priority"), TEXT("preemptionPolicy"), TEXT("serviceAccountName"),
    TEXT("serviceAccount"), FLAG("automountServiceAccountToken"), OBJECT("securityContext", POD_SECURITY),
    ANY("imagePullSecrets"), TEXT("dnsPolicy"), ANY("dnsConfig"), TEXT("schedulerName"), TEXT("nodeName"),
    FLAG("hostNetwork"), FLAG("hostPID"), FLAG("hostIPC"), FLAG("hostUsers"), FLAG("shareProcessNamespace"),
    TEXT("hostname"), TEXT("subdomain"), FLAG("setHostnameAsFQDN"), ANY("hostAliases"), ANY("readinessGates"),
    TEXT("runtimeClassName"), FLAG("enableServiceLinks"), ANY("os"), ANY("schedulingGates"),
    ANY("resourceClaims"), ANY("ephemeralContainers"), WHOLE("activeDeadlineSeconds"),
    SINCE(34, "hostnameOverride"), SINCE(35, "workloadRef"), SINCE(36, "schedulingGroup"),
    SINCE(37, "evictionResponders"), {0}};

const SchemaField SCHEMA_POD_TEMPLATE[] = {OBJECT("metadata", SCHEMA_METADATA), OBJECT("spec", POD), {0}};
// clang-format on
