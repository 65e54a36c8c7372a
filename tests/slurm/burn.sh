#!/bin/sh
# burn.sh SECONDS: uses that much CPU time, however busy the machine is.
exec perl -e 'until ((times)[0] + (times)[1] >= $ARGV[0]) { for (1 .. 10000) {} }' "$1"
