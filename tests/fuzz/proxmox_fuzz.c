/* The Proxmox importer. */
#include <string.h>

#include "tests/fuzz/importer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    return importer_fuzz("proxmox", data, size_bytes);
}

void seeds_make(void)
{
    static const char text[] =
        "{\"data\":[{\"type\":\"node\",\"node\":\"a\",\"status\":\"online\",\"maxcpu\":8,"
        "\"maxmem\":17179869184},{\"type\":\"node\",\"node\":\"b\",\"status\":\"offline\"},"
        "{\"type\":\"storage\",\"storage\":\"s\",\"node\":\"a\",\"shared\":0,\"content\":"
        "\"images\"},"
        "{\"type\":\"qemu\",\"vmid\":100,\"name\":\"x\",\"node\":\"a\",\"status\":\"running\","
        "\"maxcpu\":2,\"maxmem\":\"4096\",\"pool\":\"p\","
        "\"tags\":\"colloc-apart-1;plb_affinity_2\"},"
        "{\"type\":\"lxc\",\"vmid\":101,\"name\":\"x\",\"node\":\"b\",\"status\":\"stopped\","
        "\"maxcpu\":0.5,\"lock\":\"backup\",\"hastate\":\"started\",\"template\":0}]}";
    seed_write(text, strlen(text));
}
