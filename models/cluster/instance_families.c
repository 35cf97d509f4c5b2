#include "models/cluster/instance_families.h"

#define CPUS(...) .cpus = ((const int32_t[]){__VA_ARGS__, 0})
#define ODD(...) .odd_sizes = ((const OddSize[]){__VA_ARGS__, {0}})

#define TO_16 2, 4, 8, 16
#define TO_32 TO_16, 32
#define TO_64 TO_32, 48, 64
#define TO_96 TO_64, 96

#define BURSTABLE(small_pods)                                                                                \
    CPUS(4, 8),                                                                                              \
        ODD({2, 2, 0, small_pods, .name = "small"}, {2, 4, 0, 17, .name = "medium"}, {2, .max_pods = 35})

static const InstanceFamily AWS[] = {
    {"t3", CPU_INTEL, 4, 0.1664, BURSTABLE(11)},
    {"t3a", CPU_AMD, 4, 0.1504, BURSTABLE(8)},
    {"t4g", CPU_ARM, 4, 0.1344, BURSTABLE(11)},
    {"c5", CPU_INTEL, 2, 0.17, CPUS(TO_16, 36, 48, 72, 96)},
    {"c5a", CPU_AMD, 2, 0.154, CPUS(TO_96)},
    {"c6a", CPU_AMD, 2, 0.153, CPUS(TO_96, 128, 192)},
    {"c6g", CPU_ARM, 2, 0.136, CPUS(1, TO_64)},
    {"c6i", CPU_INTEL, 2, 0.17, CPUS(TO_96, 128)},
    {"c7a", CPU_AMD, 2, 0.20528, CPUS(1, TO_96, 128, 192)},
    {"c7g", CPU_ARM, 2, 0.145, CPUS(1, TO_64)},
    {"c7i", CPU_INTEL, 2, 0.1785, CPUS(TO_96, 192)},
    {"c8g", CPU_ARM, 2, 0.15952, CPUS(1, TO_96, 192)},
    {"m5", CPU_INTEL, 4, 0.192, CPUS(TO_96)},
    {"m5a", CPU_AMD, 4, 0.172, CPUS(TO_96)},
    {"m6a", CPU_AMD, 4, 0.1728, CPUS(TO_96, 128, 192)},
    {"m6g", CPU_ARM, 4, 0.154, CPUS(1, TO_64)},
    {"m6i", CPU_INTEL, 4, 0.192, CPUS(TO_96, 128)},
    {"m7a", CPU_AMD, 4, 0.23184, CPUS(1, TO_96, 128, 192)},
    {"m7g", CPU_ARM, 4, 0.1632, CPUS(1, TO_64)},
    {"m7i", CPU_INTEL, 4, 0.2016, CPUS(TO_96, 192)},
    {"m8g", CPU_ARM, 4, 0.17952, CPUS(1, TO_96, 192)},
    {"r5", CPU_INTEL, 8, 0.252, CPUS(TO_96)},
    {"r5a", CPU_AMD, 8, 0.226, CPUS(TO_96)},
    {"r6a", CPU_AMD, 8, 0.2268, CPUS(TO_96, 128, 192)},
    {"r6g", CPU_ARM, 8, 0.2016, CPUS(1, TO_64)},
    {"r6i", CPU_INTEL, 8, 0.252, CPUS(TO_96, 128)},
    {"r7a", CPU_AMD, 8, 0.3043, CPUS(1, TO_96, 128, 192)},
    {"r7g", CPU_ARM, 8, 0.2142, CPUS(1, TO_64)},
    {"r7i", CPU_INTEL, 8, 0.2646, CPUS(TO_96, 192)},
    {"r8g", CPU_ARM, 8, 0.23564, CPUS(1, TO_96, 192)},
    {"g4dn", CPU_INTEL, 4, 0.226, .gpu = {"t4", 16384, 0.3},
     ODD({4, .max_pods = 29}, {8, .max_pods = 29}, {16, .max_pods = 29},
         {32, .max_pods = 58, .price_per_hour = 2.176}, {48, .gpus = 4},
         {64, .max_pods = 58, .price_per_hour = 4.352})},
    {"g5", CPU_AMD, 4, 0.206, CPUS(4, 8, 16, 32), .gpu = {"a10g", 22888, 0.8},
     ODD({48, .gpus = 4, 737}, {64, .max_pods = 234}, {96, .gpus = 4}, {192, .gpus = 8, 345})},
    {"g6", CPU_AMD, 4, 0.1728, CPUS(4, 8, 16, 32, 64), .gpu = {"l4", 22888, 0.632},
     ODD({48, .gpus = 4}, {96, .gpus = 4}, {192, .gpus = 8})},
    {"g6e", CPU_AMD, 8, 0.38108, CPUS(4, 8, 16, 32, 64), .gpu = {"l40s", 45776, 1.47992},
     ODD({48, .gpus = 4, 292}, {96, .gpus = 4, 492}, {192, .gpus = 8, 492})},
    {"p4d", CPU_INTEL, 12, .gpu = {"a100", 40960, 21.957642 / 8}, ODD({96, .gpus = 8})},
    {"p5", CPU_AMD, 16, .gpu = {"h100", 81920, 6.88},
     ODD({16, .max_pods = 118}, {192, 2048, .gpus = 8, 100})},
    {0},
};

static const InstanceFamily GOOGLE[] = {
    {"e2-highcpu", CPU_INTEL, 1, 0.09894, CPUS(TO_32)},
    {"e2-standard", CPU_INTEL, 4, 0.134023, CPUS(TO_32)},
    {"e2-highmem", CPU_INTEL, 8, 0.180799, CPUS(TO_16)},
    {"n2-highcpu", CPU_INTEL, 1, 0.143392, CPUS(TO_96, 80)},
    {"n2-standard", CPU_INTEL, 4, 0.194236, CPUS(TO_96, 80, 128)},
    {"n2-highmem", CPU_INTEL, 8, 0.262028, CPUS(TO_96, 80)},
    {"n2d-highcpu", CPU_AMD, 1, 0.124752, CPUS(TO_96, 80, 128, 224)},
    {"n2d-standard", CPU_AMD, 4, 0.168984, CPUS(TO_96, 80, 128, 224)},
    {"n2d-highmem", CPU_AMD, 8, 0.22796, CPUS(TO_96, 80)},
    {"n4-highcpu", CPU_INTEL, 2, 0.15308, CPUS(TO_64, 80)},
    {"n4-standard", CPU_INTEL, 4, 0.1814, CPUS(TO_64, 80)},
    {"n4-highmem", CPU_INTEL, 8, 0.23804, CPUS(TO_64, 80)},
    {"c2-standard", CPU_INTEL, 4, 0.2088, CPUS(4, 8, 16, 30, 60)},
    {"c4a-highcpu", CPU_ARM, 2, 0.15152, CPUS(1, TO_64, 72)},
    {"c4a-standard", CPU_ARM, 4, 0.1796, CPUS(1, TO_64, 72)},
    {"c4a-highmem", CPU_ARM, 8, 0.23576, CPUS(1, TO_64, 72)},
    {"t2a-standard", CPU_ARM, 4, 0.154, CPUS(1, TO_32, 48)},
    {"t2d-standard", CPU_AMD, 4, 0.168984, CPUS(1, TO_32, 48, 60)},
    {"g2-standard", CPU_INTEL, 4, 0.146792, CPUS(4, 8, 12, 16, 32), .gpu = {"nvidia-l4", 0, 0.56004},
     ODD({24, .gpus = 2}, {48, .gpus = 4}, {96, .gpus = 8})},
    {0},
};

static const InstanceFamily AZURE[] = {
    {"Ds_v3", CPU_INTEL, 4, 0.192, CPUS(TO_64)},
    {"Ds_v5", CPU_INTEL, 4, 0.192, CPUS(TO_96)},
    {"Dds_v5", CPU_INTEL, 4, 0.226, CPUS(TO_96)},
    {"Dls_v5", CPU_INTEL, 2, 0.17, CPUS(TO_96)},
    {"Dps_v5", CPU_ARM, 4, 0.154, CPUS(TO_32, 48)},
    {"Ds_v6", CPU_INTEL, 4, 0.2016, CPUS(TO_96, 128, 192)},
    {"Das_v6", CPU_AMD, 4, 0.1816, CPUS(TO_96)},
    {"Dals_v6", CPU_AMD, 2, 0.1608, CPUS(TO_96)},
    {"Dps_v6", CPU_ARM, 4, 0.1404, CPUS(TO_96)},
    {"Dpls_v6", CPU_ARM, 2, 0.124, CPUS(TO_96)},
    {"Es_v5", CPU_INTEL, 8, 0.252, CPUS(TO_64, 20)},
    {"Eds_v5", CPU_INTEL, 8, 0.288, CPUS(TO_64, 20)},
    {"Eas_v6", CPU_AMD, 8, 0.2384, CPUS(TO_64, 20)},
    {"Eps_v6", CPU_ARM, 8, 0.1844, CPUS(TO_64)},
    {"Fs_v2", CPU_INTEL, 2, 0.1692, CPUS(TO_64, 72)},
    {"NCas_T4_v3", CPU_AMD, 7, 0.226, CPUS(4, 8), .gpu = {"T4", 0, 0.3},
     ODD({16, 110, .price_per_hour = 1.204}, {64, 440, 4, .price_per_hour = 4.352})},
    {"NCads_A100_v4", CPU_AMD, 9, .gpu = {"A100", 0, 3.673},
     ODD({24, 220, .gpus = 1}, {48, 440, .gpus = 2}, {96, 880, .gpus = 4})},
    {0},
};

const InstanceFamily *instance_families_of(Cloud cloud)
{
    static const InstanceFamily *const FAMILIES[CLOUDS] = {AWS, GOOGLE, AZURE};
    return FAMILIES[cloud];
}

const char *instance_families_price_list(Cloud cloud)
{
    static const char *const LISTS[CLOUDS] = {"AWS's on-demand prices in us-east-1 on 2026-07-06",
                                              "Google Cloud's on-demand prices in us-central1 on 2026-08-03",
                                              "Azure's on-demand prices in eastus on 2026-06-18"};
    return LISTS[cloud];
}
