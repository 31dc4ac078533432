# Completion of colloc for bash. The program itself says what may come next.
# shellcheck shell=bash

_colloc() {
    local typed=${COMP_LINE:0:COMP_POINT} current=$2 words lines word
    # COMP_WORDS would have --option=value and HOST:PORT in pieces.
    read -ra words <<<"$typed"
    [[ $typed != *[[:space:]] ]] || words+=('')
    mapfile -t lines < <("${1/#\~/$HOME}" complete -- "${words[@]:1}" 2>/dev/null)

    COMPREPLY=()
    case ${lines[0]-} in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    esac
    for word in "${lines[@]:1}"; do
        [[ $word != "$current"* ]] || COMPREPLY+=("${word%%$'\t'*}")
    done
}

complete -F _colloc colloc
