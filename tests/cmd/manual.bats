#!/usr/bin/env bats
# The man pages and the completion keep up with --help.

load ../helpers

setup() {
    isolate
    PAGES=$BUILD/share/man
    mapfile -t COMMANDS < <("$NPERF" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    [ ${#COMMANDS[@]} -ge 8 ]
}

options_of() {
    "$NPERF" "$1" --help | sed '/^Examples:/,$d' | grep -oE '^  (-., )?--[a-z-]+' | tr -d ,
}

show_page() {
    mandoc -T ascii -O width=1000 "$PAGES/$1" | sed 's/.\x08//g'
}

# offers WORD...: what bash offers for the last word.
offers() {
    # shellcheck disable=SC2016
    bash -c '. /usr/share/bash-completion/bash_completion && . "$0" || exit
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) COMP_LINE=$*
        COMP_POINT=${#COMP_LINE}
        _nperf 2>/dev/null
        printf "%s\n" "${COMPREPLY[@]}"' "$BUILD/share/bash-completion/completions/nperf" "$NPERF" "$@"
}

@test "every command's help has an example" {
    for command in "${COMMANDS[@]}"; do
        "$NPERF" "$command" --help | sed -n '/^Examples:/,$p' | grep "nperf $command"
    done
}

@test "the man pages are well formed" {
    mandoc -T lint -W warning "$PAGES"/*/*
}

@test "nperf(1) has every command, with each option there or among the shared ones" {
    show_page man1/nperf.1 >page
    for command in "${COMMANDS[@]}"; do
        grep -E "^   nperf $command( |\$)" page
        sed -nE "/^OPTIONS/,/^COMMANDS/p; /^   nperf $command( |\$)/,/^ {0,3}[^ ]/p" page >section
        for option in $(options_of "$command"); do
            grep -qE -- " $option([ ,]|\$)" section || { echo "$command $option" && false; }
        done
    done
}

@test "nperf.conf(5) has every key, and nperf-plugin(8) every option of a job" {
    printf '[nperf]\nwrong=/\n' >wrong.conf
    run -1 "$NPERF" list --config wrong.conf
    for key in ${output##*valid:}; do
        show_page man5/nperf.conf.5 | grep -E "^ {7}${key%,}( |\$)"
    done
    for key in $("$NPERF" run --help | grep -e --set=KEY | grep -oE ' [a-z]+='); do
        show_page man8/nperf-plugin.8 | grep -E "^ {7}$key"
    done
}

@test "the completion offers every command and long option" {
    [ "$(offers '' | xargs)" = "${COMMANDS[*]}" ]
    for command in "${COMMANDS[@]}"; do
        [ "$(offers "$command" --)" = "$(options_of "$command" | grep -oE -- '--.*')" ]
    done
}

@test "the completion offers values and operands" {
    [ "$(offers report --format '' | xargs)" = 'text xml html json' ]
    [ "$(offers cluster --by p | xargs)" = 'partition pattern' ]
    [ "$(offers machine me)" = measure ]
    [ "$(offers machine show ice)" = icelake-8360y ]
    [ "$(offers report --machine ice)" = icelake-8360y ]
    [ "$(offers report la)" = last ]
    [ -z "$(offers list -n '')" ]
    offers run -- slee | grep -x sleep
}
