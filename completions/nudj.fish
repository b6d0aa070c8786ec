# Fish completion for nudj. The program itself works out the candidates, as "value<TAB>description" lines.
function __nudj_complete
    set -l current (commandline --cut-at-cursor --current-token | string replace --regex '^["\']' '' | string unescape)
    command nudj __complete -- (commandline --cut-at-cursor --current-process --tokenize) "$current" 2>/dev/null
end
complete --command nudj --no-files --keep-order --arguments '(__nudj_complete)'
