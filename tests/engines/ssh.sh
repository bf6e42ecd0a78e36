#!/bin/sh
# The manual's recipes for GNU parallel, on two SSH servers that this starts on the loopback address.
# usage: ssh.sh LRTRAIN
. tests/engines/lib.sh

stop_servers() {
    for server in "$WORK"/*.pid; do
        [ ! -f "$server" ] || kill "$(cat "$server")" || true
    done
    rm -rf "$WORK"
}
trap stop_servers EXIT

# Each has its own folder, and an lrtrain that is killed at work once its file named fuse says so.
start_server() {
    mkdir -p "$1/bin"
    cat >"$1/bin/lrtrain" <<EOF
#!/bin/sh
if [ -f fuse ] && echo >>fuse && [ "\$(wc -l <fuse)" = 3 ]; then
    { "$LRTRAIN" "\$@" | head -c 50; touch blown; kill -9 0; }
fi
exec "$LRTRAIN" "\$@"
EOF
    chmod +x "$1/bin/lrtrain"
    cat >"$1.conf" <<EOF
ListenAddress 127.0.0.1
HostKey $WORK/host_key
AuthorizedKeysFile $WORK/key.pub
PidFile $WORK/$1.pid
PasswordAuthentication no
StrictModes no
ForceCommand cd $WORK/$1 && PATH=$WORK/$1/bin:\$PATH exec sh -c "\$SSH_ORIGINAL_COMMAND"
EOF
    for port in $(seq "$2" $(($2 + 20))); do
        /usr/sbin/sshd -f "$WORK/$1.conf" -p "$port" -E "$WORK/$1.log"
        sleep 0.3
        [ ! -f "$1.pid" ] || break
    done
    [ -f "$1.pid" ] || fail "sshd did not start: $(cat "$1.log")"
    printf 'Host %s\n  Port %s\n' "$1" "$port" >>ssh.conf
    echo "2/$1" >>machines.txt
}

[ "$(id -u)" != 0 ] || mkdir -p /run/sshd
ssh-keygen -q -t ed25519 -N '' -f host_key
ssh-keygen -q -t ed25519 -N '' -f key
echo "test-host $(cat host_key.pub)" >known_hosts
start_server north 42200
start_server south 42300
cat >>ssh.conf <<EOF
Host *
  HostName 127.0.0.1
  HostKeyAlias test-host
  UserKnownHostsFile $WORK/known_hosts
  IdentityFile $WORK/key
  IdentitiesOnly yes
  BatchMode yes
  KexAlgorithms curve25519-sha256
EOF
export PARALLEL_SSH="ssh -F $WORK/ssh.conf" PARALLEL_HOME="$WORK/parallel"
mkdir parallel
# shellcheck disable=SC2016 # a name that a shell would run
set -- a.csv 'b $(touch hurt) '\''.csv' c.csv d.csv
deal here "$@"
cp "here/$1" "here/$2" north
cp "here/$3" "here/$4" south
engine="sh $ROOT/data/ssh_engine.sh"

(cd here && lrtrain "$@" -y sex --stats --json -q >../local.json)
lrtrain "$@" -y sex --stats --json -q --engine "$engine" >remote.json
agree local.json remote.json
[ -z "$(find . -name hurt)" ] || fail 'a name was run'
echo 'ok a fit over SSH matches the local one'

lrtrain "$@" -y body_mass_g -q -o whole.json --engine "$engine"
: >south/fuse
lrtrain "$@" -y body_mass_g -q -o retried.json --engine "$engine"
[ -f south/blown ] || fail 'no worker was killed'
cmp whole.json retried.json
: >south/fuse
RETRIES=1 refuses 1 'c.csv: in pass' "$@" -y body_mass_g -o lost.json --engine "$engine"
if [ -s out ] || [ -e lost.json ]; then fail 'a failed fit left output'; fi
rm south/fuse south/blown
echo 'ok a killed worker is retried, or else is an error'

mkdir data
cp "$ROOT/data/exams.csv" data
blocks "$ROOT/docs/experiments.md" bash >sweep.sh
bash -e sweep.sh
mv sweep.csv local.csv
: >south/fuse
PARALLEL='--sshloginfile machines.txt --basefile data/exams.csv --retries 3' bash -e sweep.sh
[ -f south/blown ] || fail 'no run was killed'
cmp local.csv sweep.csv
: >south/fuse
rm sweep.csv
PARALLEL='--sshloginfile machines.txt --basefile data/exams.csv' exits 1 bash -e sweep.sh
[ ! -e sweep.csv ] || fail 'a failed sweep left output'
echo 'ok a sweep over SSH matches the local one, likewise'
