#include "models/cluster/instance_labels.h"

#include <string.h>

#define AWS "karpenter.k8s.aws/instance-"
#define EKS_AUTO "eks.amazonaws.com/instance-"
#define GOOGLE "karpenter.k8s.gcp/instance-"
#define AZURE "karpenter.azure.com/sku-"

typedef enum {
    FACT_ARCH,
    FACT_OS,
    FACT_CPU_MAKER,
    FACT_NAME, /* this and all below are open-ended */
    FACT_FAMILY,
    FACT_CATEGORY,
    FACT_GENERATION,
    FACT_SIZE,
    FACT_CPUS,
    FACT_MIB,
    FACT_GPU_COUNT,
    FACT_GPU_MAKER,
    FACT_GPU_NAME,
    FACT_GPU_MIB,
} Fact;

typedef struct {
    const char *key;
    Fact fact;
} LabelRule;

static const LabelRule COMMON_RULES[] = {{"node.kubernetes.io/instance-type", FACT_NAME},
                                         {"kubernetes.io/arch", FACT_ARCH},
                                         {"kubernetes.io/os", FACT_OS}};

#define AWS_RULES_UNDER(prefix)                                                                              \
    {prefix "family", FACT_FAMILY}, {prefix "category", FACT_CATEGORY}, {prefix "size", FACT_SIZE},          \
        {prefix "generation", FACT_GENERATION}, {prefix "cpu", FACT_CPUS}, {prefix "memory", FACT_MIB},      \
        {prefix "cpu-manufacturer", FACT_CPU_MAKER}, {prefix "gpu-count", FACT_GPU_COUNT},                   \
        {prefix "gpu-manufacturer", FACT_GPU_MAKER}, {prefix "gpu-name", FACT_GPU_NAME},                     \
    {                                                                                                        \
        prefix "gpu-memory", FACT_GPU_MIB                                                                    \
    }

static const LabelRule AWS_RULES[] = {AWS_RULES_UNDER(AWS), AWS_RULES_UNDER(EKS_AUTO), {0}};

static const LabelRule GOOGLE_RULES[] = {{GOOGLE "family", FACT_FAMILY},
                                         {GOOGLE "shape", FACT_CATEGORY},
                                         {GOOGLE "generation", FACT_GENERATION},
                                         {GOOGLE "size", FACT_SIZE},
                                         {GOOGLE "cpu", FACT_CPUS},
                                         {GOOGLE "memory", FACT_MIB},
                                         {GOOGLE "gpu-count", FACT_GPU_COUNT},
                                         {GOOGLE "gpu-name", FACT_GPU_NAME},
                                         {"cloud.google.com/machine-family", FACT_FAMILY},
                                         {"cloud.google.com/gke-accelerator", FACT_GPU_NAME},
                                         {0}};

static const LabelRule AZURE_RULES[] = {{AZURE "name", FACT_NAME},
                                        {AZURE "series", FACT_FAMILY},
                                        {AZURE "family", FACT_CATEGORY},
                                        {AZURE "version", FACT_GENERATION},
                                        {AZURE "cpu", FACT_CPUS},
                                        {AZURE "memory", FACT_MIB},
                                        {AZURE "gpu-count", FACT_GPU_COUNT},
                                        {AZURE "gpu-manufacturer", FACT_GPU_MAKER},
                                        {AZURE "gpu-name", FACT_GPU_NAME},
                                        {"kubernetes.azure.com/sku-cpu", FACT_CPUS},
                                        {"kubernetes.azure.com/sku-memory", FACT_MIB},
                                        {0}};

static const LabelRule *rule_at(Cloud cloud, size_t index)
{
    static const LabelRule *const RULES[CLOUDS] = {AWS_RULES, GOOGLE_RULES, AZURE_RULES};
    const size_t common = G_N_ELEMENTS(COMMON_RULES);
    return index < common ? &COMMON_RULES[index] : &RULES[cloud][index - common];
}

static const LabelRule *rule_of(Cloud cloud, const char *key)
{
    for (size_t i = 0; rule_at(cloud, i)->key; i++) {
        if (g_str_equal(rule_at(cloud, i)->key, key)) {
            return rule_at(cloud, i);
        }
    }
    return NULL;
}

const char *instance_label_key(Cloud cloud, size_t index)
{
    return rule_at(cloud, index)->key;
}

bool instance_label_is_known(Cloud cloud, const char *key)
{
    return rule_of(cloud, key) != NULL;
}

bool instance_label_is_open_ended(Cloud cloud, const char *key)
{
    const LabelRule *rule = rule_of(cloud, key);
    return rule && rule->fact >= FACT_NAME;
}

static char *number(int64_t value)
{
    return g_strdup_printf("%" G_GINT64_FORMAT, value);
}

/* The parts of m6i.xlarge, n2-standard-4 and Standard_NC4as_T4_v3. */
static char *part_of_name(const InstanceType *type, Fact fact)
{
    const char *family = type->family->name;
    if (type->cloud == CLOUD_AZURE) {
        const char *version = strrchr(family, '_');
        if (fact == FACT_FAMILY) {
            return g_strdup_printf("%.*s%s", (int)strcspn(family, "_"), family, version);
        }
        return fact == FACT_CATEGORY ? g_strndup(family, 1) : g_strdup(version + strlen("_v"));
    }
    const size_t letters = strcspn(family, G_CSET_DIGITS);
    switch (fact) {
    case FACT_FAMILY:
        return g_strndup(family, strcspn(family, "-"));
    case FACT_CATEGORY:
        return type->cloud == CLOUD_AWS ? g_strndup(family, letters) : g_strdup(strchr(family, '-') + 1);
    case FACT_GENERATION:
        return g_strndup(family + letters, strspn(family + letters, G_CSET_DIGITS));
    default:
        return g_strdup(type->name + strlen(family) + 1);
    }
}

static char *fact_of_family(const InstanceType *type, Fact fact)
{
    static const char *const MAKERS[] = {[CPU_INTEL] = "intel", [CPU_AMD] = "amd", [CPU_ARM] = "aws"};
    const int64_t *size = type->node.capacity.of;
    const GpuModel *gpu = &type->family->gpu;
    switch (fact) {
    case FACT_CPU_MAKER:
        return g_strdup(MAKERS[type->family->maker]);
    case FACT_CPUS:
        return number(size[RESOURCE_CPU] / 1000);
    case FACT_MIB:
        return number(size[RESOURCE_MEMORY] >> 20);
    case FACT_GPU_COUNT:
        return gpu->name || type->cloud == CLOUD_AZURE ? number(size[RESOURCE_GPU]) : NULL;
    case FACT_GPU_MAKER:
        return g_strdup(gpu->name ? "nvidia" : NULL);
    case FACT_GPU_NAME:
        return g_strdup(gpu->name);
    case FACT_GPU_MIB:
        return gpu->name ? number(gpu->mib) : NULL;
    default:
        return part_of_name(type, fact);
    }
}

char *instance_label(const InstanceType *type, const char *key)
{
    const LabelRule *rule = rule_of(type->cloud, key);
    if (!rule) {
        return NULL;
    }
    switch (rule->fact) {
    case FACT_NAME:
        return g_strdup(type->family ? type->name : type->node.name);
    case FACT_ARCH:
        return g_strdup(type->family && type->family->maker == CPU_ARM ? "arm64" : "amd64");
    case FACT_OS:
        return g_strdup("linux");
    default:
        return type->family ? fact_of_family(type, rule->fact) : NULL;
    }
}
