#!/usr/bin/env bash
# with_slurm.sh COMMAND...: runs the command in this folder, beside a Slurm cluster of one node.
# Slurm listens on every address, so it gets a network of its own with only loopback in it.
# It never runs as root, whose slurmd manages the machine's control groups and processes: root
# hands the folder to `nobody`. Exits with 77 where no such network can be made.
set -euo pipefail
export PATH=$PATH:/usr/sbin SLURM_CONF=$PWD/slurm.conf

isolated=(unshare --net --uts)
unprivileged=(setpriv --no-new-privs --inh-caps=-all --ambient-caps=-all)
if ((EUID == 0)); then
  user=nobody
  unprivileged+=(--reuid=nobody --regid=nogroup --clear-groups)
else
  user=$(id --user --name)
  isolated+=(--map-current-user --keep-caps)
fi
if [[ $1 != --isolated ]]; then
  "${isolated[@]}" true || exit 77
  exec "${isolated[@]}" bash "$0" --isolated "$@"
fi
shift
hostname localhost
ip link set lo up
# The resolver gives no address at all on a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

mkdir state spool
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=$user
SlurmdUser=$user
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/pgid
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
# Nothing here uses control groups, but the plugin for version 2 would ask systemd for one.
echo CgroupPlugin=cgroup/v1 >cgroup.conf
mungekey --create --keyfile=munge.key
chown -R "$user" .

trap 'jobs -p | xargs -r kill; wait' EXIT
"${unprivileged[@]}" munged --foreground --force --key-file="$PWD/munge.key" \
  --socket="$PWD/munge.socket" --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" &
timeout 30 bash -c 'until [[ -S munge.socket ]]; do sleep 0.1; done'
"${unprivileged[@]}" slurmctld -D &
"${unprivileged[@]}" slurmd -D &
"${unprivileged[@]}" timeout 120 "$@"
