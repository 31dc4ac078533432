/* The inventory reader. An input is nodes.csv, a separator, and tasks.csv. */
#include <assert.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/inquiry.h"
#include "tests/fuzz/fuzz.h"

#define SEPARATOR "\fTASKS\f"

static void check_amounts(const int64_t *milli, size_t count)
{
    for (size_t r = 0; r < count; r++)
        assert(milli[r] >= 0 && milli[r] <= MAX_QUANTITY_MILLI);
}

static void check_inventory(const struct inventory *inventory)
{
    const struct cluster *cluster = &inventory->cluster;
    assert(cluster->resource_count >= 1 && cluster->resource_count <= MAX_RESOURCES);
    for (size_t i = 0; i < cluster->machine_count; i++) {
        assert(text_is_name(inventory_node_name(inventory, i)));
        check_amounts(cluster->machines[i].capacity_milli, cluster->resource_count);
    }
    for (size_t i = 0; i < cluster->task_count; i++) {
        assert(text_is_name(inventory_task_name(inventory, i)));
        assert(text_is_name(inventory_tenant_name(inventory, inventory->tasks[i].tenant)));
        assert(cluster->homes[i] == NO_NODE || cluster->homes[i] < cluster->machine_count);
        check_amounts(cluster->tasks[i].demand_milli, cluster->resource_count);
    }
}

static void check_breaches(const struct inventory *inventory)
{
    struct inquiry inquiry = inquiry_open(inventory, inventory->cluster.homes);
    breach_list breaches = inquiry_breaches(&inquiry);
    VEC_EACH(breach, &breaches)
        check_message(breach->rule);
    vec_free(&breaches);
    inquiry_close(&inquiry);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const uint8_t *end = data + size_bytes;
    const uint8_t *cut = memmem(data, size_bytes, SEPARATOR, strlen(SEPARATOR));
    const struct memory_file nodes = memory_file_of(data, cut ? cut : end);
    const struct memory_file tasks = memory_file_of(cut ? cut + strlen(SEPARATOR) : data, end);
    struct inventory inventory = {0};
    struct error error = {0};
    const bool is_read =
        inventory_read(&inventory, &(struct inventory_source){nodes.path, tasks.path}, &error);
    if (is_read) {
        check_inventory(&inventory);
        check_breaches(&inventory);
    } else {
        assert(error.kind == ERROR_INPUT || error.kind == ERROR_ANSWER_IS_NO);
        check_message(error.message);
    }
    VEC_EACH(note, &inventory.notes)
        check_message(*note);
    inventory_free(&inventory);
    close(nodes.fd);
    close(tasks.fd);
    return 0;
}

static void seed_as_utf16(const char *text)
{
    VEC(char) bytes = {0};
    vec_push(&bytes, '\xff');
    vec_push(&bytes, '\xfe');
    for (; *text; text++) {
        vec_push(&bytes, *text);
        vec_push(&bytes, '\0');
    }
    seed_write(bytes.items, bytes.count);
    vec_free(&bytes);
}

void seeds_make(void)
{
    static const char *const texts[] = {
        "name,cpu\na,1\n" SEPARATOR "name,cpu\nt,1\n",
        "name,cpu,memory,price,zone,labels,state\n"
        "a,24,96Gi,0.74,east,ssd gpu,on\nb,8,32 GB,0.2,west,,cordoned\n" SEPARATOR
        "name,tenant,cpu,memory,node,apart,needs,pinned,move_cost,together\n"
        "web,shop,500m,4Gi,a,front,ssd,true,0.5,\n\"db, \"\"old\"\"\",lab,2,1Gi,b,front,,,,\n",
        "\xef\xbb\xbfsep=;\r\nName;CPU;Price\r\na;1,5;0,25\r\n" SEPARATOR
        "Name\tCPU\r\nt\xe9\t1\r\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        seed_write(texts[i], strlen(texts[i]));
    seed_as_utf16("name\tcpu\r\na\t1\r\n");
}
