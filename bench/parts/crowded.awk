# Writes a cluster that is 80% full in its fullest resource, as nodes.csv and tasks.csv.
#
#   awk -v nodes=N -v seed=N -v folder=DIR -v resources=1..3 -v kind=KIND -v rules=0|1 -f crowded.awk
#
# There are ten tasks for each node, and ten zones. Nodes have 1,000 of each resource. KIND is:
#   even     every node is 80% full
#   uneven   nodes are from 60% to 99% full
#   packed   five nodes in six are 96% full, and the rest are empty
#   large    as even, but each node has three tasks that fit only on three half-empty nodes, two on
#            each: no bound and no spare settles this
# With rules, a task in five is in an `apart` group of five or so, one in ten needs one of four
# labels, one in fifty is pinned, and some pairs of small tasks are `together`.

# The same numbers from every awk: Park and Miller's generator.
function unit() {
    seed = seed * 16807 % 2147483647
    return seed / 2147483647
}

function pool_of(n) {
    return (n + int(n / 6)) % 4
}

function fill_of(n) {
    if (kind == "uneven") return 605 + 390 * unit()
    if (kind == "packed") return n % 6 ? 960 : 0
    return kind == "large" && n <= 3 ? 470 : 800
}

function rule_cells(n, t, cells, group) {
    group = int(unit() * nodes * 0.4)
    cells = "," (unit() < 0.2 && !(t in joined) && holder[group] != n ? "g" group : "")
    if (cells != ",") holder[group] = n
    cells = cells "," (unit() < 0.1 ? "pool=" pool_of(n) : "")
    return cells "," (t in joined ? "j" n : "") "," (unit() < 0.02 ? "yes" : "")
}

BEGIN {
    nodes_csv = folder "/nodes.csv"
    tasks_csv = folder "/tasks.csv"
    split("cpu memory disk", names)
    for (r = 1; r <= resources; r++) {
        columns = columns "," names[r]
        capacity = capacity ",1000"
    }
    print "name,zone,labels" columns >nodes_csv
    print "name,node" columns (rules ? ",apart,needs,together,pinned" : "") >tasks_csv
    count = kind == "packed" ? 12 : 10
    for (n = 1; n <= nodes; n++) {
        is_roomy = kind == "large" && n <= 3
        labels = is_roomy ? "pool=0 pool=1 pool=2 pool=3" : "pool=" pool_of(n)
        print "n" n ",z" n % 10 "," labels capacity >nodes_csv
        fill = fill_of(n)
        if (!fill) continue
        split("", joined)
        is_small[1] = is_small[2] = 1
        for (r = 1; r <= resources; r++) {
            rest = fill
            sum = 0
            for (t = 1; t <= count; t++) {
                part[t] = kind == "large" && !is_roomy && t > count - 3 ? 0 : 1 + 2 * unit()
                sum += part[t]
                if (!part[t]) rest -= size[t, r] = 210 + int(50 * unit())
            }
            for (t = 1; t <= count; t++) {
                if (part[t]) size[t, r] = int(rest * part[t] / sum + 0.5)
                if (size[t, r] > 90) is_small[t] = 0
            }
        }
        if (is_small[1] && is_small[2] && unit() < 0.5) joined[1] = joined[2] = 1
        for (t = 1; t <= count; t++) {
            row = "t" ++tasks ",n" n
            for (r = 1; r <= resources; r++) row = row "," size[t, r]
            print row (rules ? rule_cells(n, t) : "") >tasks_csv
        }
    }
}
