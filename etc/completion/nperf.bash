# Bash completion for nperf. Commands and options come from --help, so they are never out of date.
# shellcheck shell=bash

# _nperf_offer WORD...: those that begin like the word under the cursor. The words may come from
# users' files, so they do not pass through compgen, which would expand them.
_nperf_offer() {
    local word
    for word in "$@"; do
        [[ $word != "$cur"* || $word == *[^[:alnum:]_.,+=@-]* ]] || COMPREPLY+=("$word")
    done
}

# _nperf_offer_output SED_SCRIPT ARGUMENT...: the lines that the script makes of nperf's output.
_nperf_offer_output() {
    local found
    mapfile -t found < <("${words[0]}" "${@:2}" 2>/dev/null | sed -nE "$1")
    _nperf_offer "${found[@]}"
}

_nperf_offer_machines() {
    # shellcheck disable=SC2016
    _nperf_offer_output '2,$s/^([^,]*),.*/\1/p' machine list --format csv
    _filedir xml
}

# Fails unless the word before the cursor is an option that takes a value.
_nperf_offer_value() {
    case $prev in
    --format | --by)
        _nperf_offer_output "/^ +$prev=/{s/^ +[^ ]+ +//; s/,? (or )?/\n/g; p}" "${words[1]}" --help
        ;;
    --machine) _nperf_offer_machines ;;
    --store) _filedir -d ;;
    --config | --output | -o | --sacct) _filedir ;;
    -*) "${words[0]}" "${words[1]}" --help 2>/dev/null | grep -qE -- "^ +(-., )?$prev=|^ +$prev, [^ ]+=" ;;
    *) false ;;
    esac
}

_nperf_offer_operand() {
    case ${words[1]} in
    machine)
        case $prev in
        machine) _nperf_offer measure show list check ;;
        show | check) _nperf_offer_machines ;;
        esac
        ;;
    report | scaling | compare) _nperf_offer last && _filedir ;;
    import) _filedir ;;
    esac
}

_nperf() {
    local cur prev words cword split i
    _init_completion -s || return
    if [ "$cword" = 1 ]; then
        _nperf_offer_output 's/^  ([a-z]+) .*/\1/p' --help
        [[ $cur != -* ]] || _nperf_offer --help --version
        return
    fi
    for ((i = 2; i < COMP_CWORD; i++)); do
        if [ "${words[1]} ${COMP_WORDS[i]}" = "run --" ]; then
            _command_offset $((i + 1))
            return
        fi
    done
    if _nperf_offer_value || [ "$split" = true ]; then
        return
    elif [[ $cur == -* ]]; then
        _nperf_offer_output 's/^  (-., )?(--[a-z-]+).*/\2/p' "${words[1]}" --help
    else
        _nperf_offer_operand
    fi
}

complete -F _nperf nperf
