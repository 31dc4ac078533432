# Alibaba's disaggregated_DLRM_trace.csv as a trace for `colloc arrivals`. An instance demands its
# requests, from its creation to its deletion. max_instance_per_node has no counterpart here.
BEGIN { FS = OFS = "," }
{ sub(/\r$/, "") }
NR == 1 {
    for (i = 1; i <= NF; i++) at[$i] = i
    print "name,tenant,cpu,gpu,rdma,memory,disk,start,end"
    next
}
{
    print $at["instance_sn"], $at["app_name"], $at["cpu_request"], $at["gpu_request"],
        $at["rdma_request"], $at["memory_request"] "Gi", $at["disk_request"] "Gi",
        $at["creation_time"], $at["deletion_time"]
}
