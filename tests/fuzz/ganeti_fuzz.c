/* The Ganeti importer. */
#include <string.h>

#include "tests/fuzz/importer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    return importer_fuzz("ganeti", data, size_bytes);
}

void seeds_make(void)
{
    static const char text[] =
        "east|u1|preferred||\nwest|u2|unallocable||\n\n"
        "a|8192|512|4096|100|100|8|M|u1|1|hv:1,rack:7\nb|8192|0|8192|9|9|8|N|u1|1|hv:2\n"
        "c|?|?|?|?|?|?|Y|u2\n\n"
        "x|1024|0|1|running|Y|a|b|drbd|service:dns|1|-|N\ny|512|0|2|ADMIN_down|N|c||ext|rack:7\n\n"
        "htools:iextags:service\nhtools:migration:hv\nhtools:allowmigration:hv:1::hv:2\n"
        "htools:nlocation:rack\nhtools:desiredlocation:rack\n\n"
        "east|1,1,1,1,1,1|1,1,1,1,1,1;512,8,9,9,9,9|ext,drbd|4.0|32.0\n";
    seed_write(text, strlen(text));
}
