#!/bin/sh
# An engine for lrtrain: GNU parallel, over SSH to each line of machines.txt.
# Every machine is given all the names, and answers for the files that it has.
cp "$LRTRAIN_REQUEST" request
parallel --sshloginfile machines.txt --onall --max-args 50 --basefile request --retries "${RETRIES:-3}" \
    'ls -d -- {} 2>/dev/null | xargs -r -d "\n" lrtrain part request --'
