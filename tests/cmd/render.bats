#!/usr/bin/env bats
# The formats of a job's report, written from made-up summaries.

load ../helpers

SAMPLES=(bare usual large hostile extreme)

setup() {
    isolate
}

sample() {
    "$BUILD/tests/render-sample" "$@"
}

@test "every XML summary follows the schema" {
    for name in bare usual hostile extreme; do
        sample "$name" xml | xmllint --noout --schema "$ROOT/etc/job.xsd" -
    done
}

@test "the ten named metrics have a value or a reason, even where nothing is known" {
    sample bare xml >job.xml
    [ "$(xpath job.xml 'count(/job/metrics/metric[@missing="not-measured"])')" = 10 ]
    [ "$(xpath job.xml 'count(//@value)')" = 0 ]
    sample extreme xml >job.xml
    [ "$(xpath job.xml 'count(//metric[boolean(@value) = boolean(@missing)])')" = 0 ]
    [ "$(xpath job.xml 'count(//metric[boolean(@value) != boolean(@source)])')" = 0 ]
}

@test "JSON has the XML's values, with numbers as numbers and lists as arrays" {
    sample usual xml >job.xml
    sample usual json >job.json
    within "$(jq '.metrics[] | select(.name == "flop_rate").value' job.json)" \
        "$(metric job.xml flop_rate)" 1e-9
    [ "$(jq '[.. | objects | select(has("unit"))] | length' job.json)" = \
        "$(xpath job.xml 'count(//*[@unit])')" ]
    jq -e '.id == "42" and .cores == 72 and .steps[0].id == "0" and .members[3].outlier == true
        and (.steps[0].findings | length) == 1 and (.findings[0].text | contains("283 GB/s"))
        and .timelines[0].values[120] == null and .timelines[0].values[0] > 0' job.json
    sample bare json | jq -e '.steps == [] and .notes == [] and (has("start") | not)'
}

@test "hostile text stays text in XML and JSON" {
    sample hostile xml >job.xml
    [[ $(xpath job.xml /job/@name) == "=1+1</title></style></script><script>"*"计算"* ]]
    [ "$(sample hostile json | jq -r .name)" = "$(xpath job.xml /job/@name)" ]
}

@test "the text is UTF-8 without control characters, and has colour only when asked" {
    sample hostile text >report.txt
    iconv -f UTF-8 -t UTF-8 report.txt >/dev/null
    run -1 env LC_ALL=C grep -P '[\x00-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' report.txt
    sample usual colour >coloured.txt
    grep -q $'\033\\[1;32m' coloured.txt
    diff <(sed $'s/\033\\[[0-9;]*m//g' coloured.txt) <(sample usual text)
}

@test "the text fits one screen, with 1,000 steps, regions and members" {
    for name in bare usual large; do
        sample "$name" text >report.txt
        [ "$(wc -l <report.txt)" -le 40 ]
        [ "$(wc -L <report.txt)" -le 80 ]
    done
    [[ $(tr '\n' ' ' <report.txt) == *'Outliers: 42_999'* ]]
}

@test "the greatest page is under 2 MB and has every section without a script" {
    sample large html >page.html
    [ "$(stat -c %s page.html)" -lt 2000000 ]
    for text in 'What to do' Roofline 'Over time' 'Who was busy' 'Where the time went' top-down \
        '>Members' '>Regions' '>Phases' '>Steps' 'NUMA domain 3' 'The machine' '42_999 outlier' \
        'ECM model' 'Node by node' 'Not measured, because nperf was not permitted'; do
        grep -qF "$text" page.html
    done
}

@test "a page says why it has no roofline" {
    sample bare html >page.html
    grep -q 'no point on the roofline. Its flop rate is not known' page.html
    grep -q 'nperf machine measure' page.html
    run -1 grep '<svg' page.html
}

@test "Chromium finds no error, overflow or request in any page" {
    for name in "${SAMPLES[@]}"; do
        sample "$name" html >"$name.html"
    done
    "$ROOT/tests/browser/check_pages.py" ./*.html
}
