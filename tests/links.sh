#!/usr/bin/env bash
# Fails if a link in the manual leads nowhere, or if the README leaves out one of its pages.
set -euo pipefail
cd "$(dirname "$0")/.."

anchors() {
    sed -n 's/^#\{1,\} //p' "$1" | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'
}

faults() {
    local page link file
    for page in README.md docs/*.md; do
        while read -r link; do
            file=$(dirname "$page")/${link%%#*}
            [[ $link != \#* ]] || file=$page
            if [[ ! -e $file ]] || { [[ $link == *\#* ]] && ! grep -qxF -- "${link#*#}" <(anchors "$file"); }; then
                echo "$page: nothing is at $link"
            fi
        done < <(grep -oP '\]\(\K(?!https?:)[^) ]+(?=\))' "$page")
        [[ $page == README.md ]] || grep -qF "($page)" README.md || echo "README.md does not link to $page"
    done
}

found=$(faults)
[[ -z $found ]] || { echo "$found" >&2 && exit 1; }
