#compdef colloc
# Completion of colloc for zsh. The program itself says what may come next.

local -a lines
lines=("${(@f)$(${~words[1]} complete -- "${(@)words[2,CURRENT]}" 2>/dev/null)}")
compset -P 1 '--*='

case $lines[1] in
files) _files ;;
folders) _files -/ ;;
*)
    lines=("${(@)${(@)lines[2,-1]%$'\t'}/$'\t'/:}")
    _describe colloc lines
    ;;
esac
