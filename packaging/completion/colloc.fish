# Completion of colloc for fish. The program itself says what may come next.

function __colloc_complete
    set -l words (commandline --current-process --tokenize --cut-at-cursor)
    set -l current (commandline --current-token --cut-at-cursor)
    set -l program (string replace --regex '^~' -- $HOME $words[1])
    command --query $program; or return
    set -l lines ($program complete -- $words[2..] "$current" 2>/dev/null)
    set -l option (string match --regex -- '^--[^=]*=' "$current")
    set -l value (string replace --regex -- '^--[^=]*=' '' "$current")

    switch "$lines[1]"
        case files
            printf '%s\n' "$option"(__fish_complete_path "$value")
        case folders
            printf '%s\n' "$option"(__fish_complete_directories "$value")
        case words
            printf '%s\n' "$option"$lines[2..]
    end
end

complete --command colloc --no-files --arguments '(__colloc_complete)'
