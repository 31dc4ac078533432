/* The RVTools importer. An input is its tabs, one after another. */
#include <string.h>

#include "tests/fuzz/importer.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    return importer_fuzz("rvtools", data, size_bytes);
}

void seeds_make(void)
{
    static const char text[] =
        "Host,Datacenter,Cluster,# Cores,# Memory,# VMs,vRAM,in Maintenance Mode,Max EVC,VI SDK "
        "Server\n"
        "esx1,DC,P,8,\"16,384\",1,4096,False,zen2,vc\nesx2.corp,DC,P,8,16384,2,,True,,vc\n"
        "esx3,DC,P,8,16384,0,0,False,,vc\n" NEXT_FILE
        "VM;Powerstate;Template;CPUs;Memory;Cluster;Host;Path;VM ID;Resource pool;"
        "Cluster rule(s);Cluster rule name(s)\n"
        "x;poweredOn;False;2;4.096;P;ny-esx1;[san] x.vmx;vm-1;/DC/P/Resources/a;Anti Affinity, "
        "Affinity;r, s\n"
        "x;poweredOff;False;2;512;P;ESX2;[local] "
        "y.vmx;;;;\ny;suspended;False;1;1;P;ghost;;;;;\n" NEXT_FILE
        "Name,Hosts\nsan,\"esx1, esx2.corp\"\nlocal,esx2.corp\n";
    seed_write(text, strlen(text));
}
