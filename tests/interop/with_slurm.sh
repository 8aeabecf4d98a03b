#!/usr/bin/env bash
# with_slurm.sh FOLDER COMMAND...: runs the command in FOLDER, beside a Slurm cluster of one node.
# Slurm listens on every address, so it gets a network of its own with only loopback in it. It gets
# processes of its own too, which all end with the command.
set -euo pipefail
if (($$ != 1)); then
  exec unshare --net --uts --pid --fork --kill-child --mount-proc bash "$0" "$@"
fi
cd "$1"
shift
export PATH=$PATH:/usr/sbin SLURM_CONF=$PWD/slurm.conf
hostname localhost
ip link set lo up
# The resolver gives no address at all on a machine that has only 127.0.0.1.
ip address add 127.0.0.2/8 dev lo

# A socket's path must be short, so munge's lies in a /run that only this cluster sees.
mount -t tmpfs tmpfs /run
mkdir /run/slurm
cat >slurm.conf <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=/run/munge.socket
StateSaveLocation=/run/slurm
SlurmdSpoolDir=$PWD
SlurmctldLogFile=$PWD/slurmctld.log
SlurmdLogFile=$PWD/slurmd.log
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=localhost NodeAddr=127.0.0.1 CPUs=16 RealMemory=16000
PartitionName=all Nodes=localhost Default=YES State=UP
CONF
mungekey --create --keyfile=/run/munge.key
munged --force --key-file=/run/munge.key --socket=/run/munge.socket --pid-file=/run/munge.pid \
  --seed-file=/run/munge.seed --log-file="$PWD/munged.log"
slurmctld
slurmd
"$@"
