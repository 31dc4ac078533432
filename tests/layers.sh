#!/usr/bin/env bash
# Fails if a folder includes from a row below its own, or from another folder of its own row.
# docs/architecture.md says what the folders are.
set -euo pipefail

rows='base; core; planner formats proto; agent resource coordinator power; host; sim; cli'

# Prints each breach in the tree at $1.
breaches() (
    cd "$1"
    # Tests and benchmarks may include anything, and nothing may include them.
    # shellcheck disable=SC2016 # awk expands them
    find . -mindepth 1 -maxdepth 1 -type d ! -name '.*' ! -name 'build*' ! -name tests \
        ! -name bench -exec find {} -name '*.[ch]' -print0 \; | xargs -0 awk -v rows="$rows" '
        BEGIN {
            for (r = split(rows, row, ";"); r; r--)
                for (f = split(row[r], folders, " "); f; f--)
                    rank[folders[f]] = r
        }
        FNR == 1 {
            file = substr(FILENAME, 3)
            own = substr(file, 1, index(file, "/") - 1)
            if (!(own in rank))
                print file ": " own "/ is in no row"
        }
        own in rank && match($0, /^[ \t]*#[ \t]*include[ \t]*["<]/) {
            is_quoted = substr($0, RLENGTH, 1) == "\""
            path = substr($0, RLENGTH + 1)
            sub(/[">].*/, "", path)
            other = substr(path, 1, index(path, "/") - 1)
            if (other == "wire") # generated from proto/
                other = "proto"
            if (other in rank)
                is_allowed = other == own || rank[other] < rank[own]
            else
                is_allowed = !is_quoted && other != "tests" && other != "bench"
            if (!is_allowed || path ~ /\.\.\//)
                print file ":" FNR ": " own "/ may not include " path
        }'
)

# First, that each kind of breach is seen.
planted=$(mktemp -d)
trap 'rm -rf "$planted"' EXIT
while read -r expected file line; do
    mkdir -p "$planted/${file%/*}"
    echo "$line" >"$planted/$file"
    if [[ $(breaches "$planted" | wc -l) != "$expected" ]]; then
        echo "expected $expected breaches in $file: $line" >&2
        exit 1
    fi
    rm "$planted/$file"
done <<'END'
0 host/http/a.c #include "core/a.h"
0 core/a.c #include <sys/types.h>
1 core/deep/a.c #include "host/a.h"
1 agent/a.h #include "resource/a.h"
1 formats/a.c #include "wire/a.pb-c.h"
1 base/a.c # include <core/a.h>
1 core/a.c #include "base/../host/a.h"
1 core/a.c #include "../host/a.h"
1 cli/a.c #include "tests/support/a.h"
1 unheard-of/a.c int a;
END

found=$(breaches "$(dirname "$0")/..")
if [[ $found ]]; then
    echo "$found" >&2
    exit 1
fi
